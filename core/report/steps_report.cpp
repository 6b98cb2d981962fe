#include "core/report/steps_report.h"

#include "core/report/summary.h"
#include "core/report/tables/shown_rows.h"
#include "core/report/tables/step_tables.h"
#include "core/table/json.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

constexpr std::array<std::string_view, 4> kStepSourceNames{"profiler", "engine", "optimizer", "frame"};

Table shownStepTable(const std::shared_ptr<const StepListing>& listing, std::size_t top)
{
    std::vector<StepRow> rows = listing->rows;
    std::ranges::stable_partition(rows, &StepRow::isSlow);
    rows.resize(std::min(top, rows.size()));
    std::ranges::sort(rows, {}, [](const StepRow& row) { return std::pair(row.number, row.rank); });
    Table table = stepTable(listing, std::move(rows));
    if (listing->rows.size() > top)
        table.footnote = moreRowsNote(listing->rows.size() - top, "--top");
    return table;
}

std::vector<std::string> openingOfSteps(const StepListing& listing)
{
    const Capture& capture = *listing.capture;
    const std::string name = listing.rank ? capture.name + ", " + capture.ranks[*listing.rank].label() : capture.name;
    if (!listing.time)
        return {name + ": there are no steps.",
                "Call the profiler's step() after each, or name the frame that starts one with --step-frame."};
    return {fmt::format("{}: a step takes {}.", name, listing.time->describe()), describeStepSource(listing)};
}

Cell stepsJson(const std::shared_ptr<const StepListing>& listing)
{
    const GraphCoverage& graphs = listing->graphs;
    const std::optional<KernelTally> matched = graphs.matched();
    const auto ifMatched = [&](const Cell& cell) { return matched ? cell : Cell(); };
    const Table operators = graphOperatorTable(listing);
    std::vector<JsonField> timeByOperator;
    timeByOperator.reserve(operators.rowCount);
    for (std::size_t row = 0; row < operators.rowCount; ++row) {
        const std::vector<JsonField> fields = jsonFields(operators, row);
        const auto* name = std::get_if<std::string>(&fields.front().value.value);
        timeByOperator.emplace_back(name ? *name : "", fields.back().value);
    }
    const Rank* leading = listing->leadingRank();
    return jsonObject({{"capture", listing->capture->name},
                       {"source", leading ? Cell(kStepSourceNames[toIndex(leading->stepSource)]) : Cell()},
                       {"step_frame", leading ? textOrUnknown(leading->stepFrame) : Cell()},
                       {"step_ns", listing->time ? Cell(listing->time->median) : Cell()},
                       {"steps_inferred", listing->time ? Cell(listing->time->inferred) : Cell()},
                       stepTable(listing),
                       batchPhaseTable(listing),
                       {"graph_launches", graphs.launches},
                       {"graph_kernels", graphs.all.count},
                       {"graph_kernels_matched", ifMatched(matched.value_or(KernelTally()).count)},
                       {"graph_kernels_annotated", ifMatched(graphs.of(GraphOrigin::Annotated).count)},
                       {"graph_kernels_inferred", ifMatched(graphs.of(GraphOrigin::Inferred).count)},
                       {"graph_kernels_ambiguous", ifMatched(graphs.of(GraphOrigin::Shared).count)},
                       {"graph_ns", graphs.all.time},
                       {"graph_ns_matched", ifMatched(matched.value_or(KernelTally()).time)},
                       {"graph_ns_by_operator", ifMatched(jsonObject(timeByOperator))},
                       problemTable(listing->capture->problems)});
}

} // namespace

Report stepsReport(const std::shared_ptr<const StepListing>& listing, std::size_t top)
{
    constexpr std::size_t kMostOperators = 10;
    Report report{.csv = stepTable(listing), .json = [listing] { return stepsJson(listing); }};
    report.say(openingOfSteps(*listing));
    if (!listing->phases.empty() && listing->rows.size() > 1)
        report.add(batchPhaseTable(listing));
    if (!listing->rows.empty())
        report.add(shownStepTable(listing, top));
    if (const std::string graphs = describeGraphCoverage(listing->graphs); !graphs.empty())
        report.say({listing->graphs.matched() ? graphs : graphs + " Give that trace with --graphs."});
    if (const Table operators = graphOperatorTable(listing); operators.rowCount > 0)
        report.add(operators.first(kMostOperators));
    return report;
}

} // namespace ringfire
