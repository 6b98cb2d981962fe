#include "core/report/tables/step_tables.h"

#include "core/analysis/flame/evidence.h"
#include "core/report/tables/shown_rows.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

Cell batchPhaseCell(std::optional<BatchPhase> phase)
{
    return phase ? Cell(kBatchPhaseNames[toIndex(*phase)]) : Cell();
}

std::string slownessOf(const StepRow& row)
{
    if (!row.isSlow || row.usualTime.value_or(0) == 0)
        return row.isSlow ? "slow" : "";
    return fmt::format("{:.1f}× usual", static_cast<double>(row.time) / static_cast<double>(*row.usualTime));
}

} // namespace

std::string_view batchPhaseTitle(std::optional<BatchPhase> phase)
{
    return phase ? kBatchPhaseNames[toIndex(*phase)] : "unknown phase";
}

Table stepTable(const std::shared_ptr<const StepListing>& listing)
{
    return stepTable(listing, listing->rows);
}

Table stepTable(const std::shared_ptr<const StepListing>& listing, std::vector<StepRow> rows)
{
    const Capture& capture = *listing->capture;
    const auto stressOf = [](const StepRow& row) { return row.isSlow ? Stress::Strong : Stress::None; };
    TableOf<StepRow> table("steps", std::move(rows), listing);
    table.add("step", "Step", Quantity::Number, &StepRow::number);
    table.add("rank", capture.ranks.size() > 1 && !listing->rank ? "Rank" : "", Quantity::Number,
              [&capture](const StepRow& row) { return capture.ranks[row.rank].number; });
    table.add("step_ns", "Time", Quantity::Time, [](const StepRow& row) { return inferredIf(row.inferred, row.time); })
        .stress(stressOf)
        .help("From the finish of the step before, until this one and the GPU work that it launched have ended");
    table.add("phase", "Phase", Quantity::Text, [](const StepRow& row) { return batchPhaseCell(row.batch.phase); });
    table.add("batch_size", "Batch", Quantity::Count, [](const StepRow& row) { return row.batch.requests; })
        .help("Requests, without padding");
    table.add("tokens", "Tokens", Quantity::Count, [](const StepRow& row) { return row.batch.tokens; });
    table.add("gpu_kernels", "Kernels", Quantity::Count, &StepRow::kernels);
    table.add("gpu_busy_ns", "GPU busy", Quantity::Time, &StepRow::gpuBusy)
        .help("The time in which any of the step's kernels and copies runs");
    table.add("host_gap_ns", "Host gap", Quantity::Time, &StepRow::hostGap)
        .help("The GPU's idle time between the work of the step before and this one's, less the time in which the CPU "
              "waited for the GPU");
    table.addData("gpu_gap_ns", &StepRow::gpuGap);
    table.addData("graph_kernels", &StepRow::graphKernels);
    table.addData("graph_kernels_matched", &StepRow::matchedKernels);
    table.addData("inferred", &StepRow::inferred);
    table.addData("usual_ns", &StepRow::usualTime);
    table.add("slow", listing->slowCount() > 0 ? "Slow" : "", Quantity::Number, &StepRow::isSlow)
        .words(slownessOf)
        .stress(stressOf)
        .help("Against the median of this rank's steps of the same phase and about the same size");
    hideUnknownColumns(table);
    table.evidence = table.byRow([&capture](const StepRow& row) {
        const Metric metric = capture.ranks[row.rank].streams.empty() ? Metric::CpuTime : Metric::GpuTime;
        return flameEvidence(capture, metric, Filter{.rank = row.rank, .step = row.number});
    });
    return table;
}

Table batchPhaseTable(const std::shared_ptr<const StepListing>& listing)
{
    TableOf<PhaseRow> table("phases", listing->phases, listing);
    table.add("phase", "Phase", Quantity::Text, [](const PhaseRow& row) { return batchPhaseCell(row.phase); })
        .unknown("unknown");
    table.add("count", "Steps", Quantity::Count, &PhaseRow::count);
    table.add("step_ns", "Median", Quantity::Time, &PhaseRow::time);
    table.add("p95_ns", "p95", Quantity::Time, &PhaseRow::p95);
    table.add("batch_size", "Batch", Quantity::Count, &PhaseRow::requests);
    table.add("tokens", "Tokens", Quantity::Count, &PhaseRow::tokens);
    table.add("gpu_busy_ns", "GPU busy", Quantity::Time, &PhaseRow::gpuBusy);
    table.add("host_gap_ns", "Host gap", Quantity::Time, &PhaseRow::hostGap);
    hideUnknownColumns(table);
    return table;
}

Table graphOperatorTable(const std::shared_ptr<const StepListing>& listing)
{
    // An operator has one frame where it is recorded for autograd, and another where it is not.
    std::map<std::string_view, KernelTally> byName;
    for (const auto& [frame, tally] : listing->graphs.byOperator)
        byName[frame == kRootFrame ? "" : listing->capture->frames[frame].name] += tally;
    using Row = std::pair<std::string_view, KernelTally>;
    std::vector<Row> rows(byName.begin(), byName.end());
    const auto timeOf = [](const Row& row) { return row.second.time; };
    std::ranges::stable_sort(rows, std::greater(), timeOf);
    TableOf<Row> table("graph_operators", std::move(rows), listing);
    table
        .add("name", "Operator in CUDA graphs", Quantity::Text, [](const Row& row) { return textOrUnknown(row.first); })
        .unknown("no operator")
        .longest(70);
    table.add("kernels", "Kernels", Quantity::Count, [](const Row& row) { return row.second.count; });
    table.add("gpu_ns", "Time", Quantity::Time, timeOf);
    table.addShare("Share", timeOf, listing->graphs.all.time);
    return table;
}

std::string describeStepSource(const StepListing& listing)
{
    const Rank* rank = listing.leadingRank();
    if (!rank)
        return {};
    switch (rank->stepSource) {
    case StepSource::Profiler: return "The profiler marks the steps.";
    case StepSource::Engine: return "The engine marks the steps. The last may run to the end of the trace.";
    case StepSource::Optimizer: return fmt::format("The steps are inferred: each ends with {}.", rank->stepFrame);
    case StepSource::NamedFrame: break;
    }
    return fmt::format("The steps are inferred: each starts with {}.", rank->stepFrame);
}

std::string describeGraphCoverage(const GraphCoverage& graphs)
{
    if (graphs.all.count == 0)
        return {};
    const std::string kernels = formatCount(static_cast<std::size_t>(graphs.all.count), "kernel");
    const std::optional<KernelTally> matched = graphs.matched();
    if (!matched)
        return fmt::format(
            "CUDA graphs replay {}. Their operators and stacks are only in a trace of the graph capture.", kernels);
    std::string text = fmt::format("CUDA graphs replay {}. Stacks were found for {} of them, with {} of their time.",
                                   kernels, formatCount(matched->count), formatShare(matched->time, graphs.all.time));
    for (const auto& [origin, label] : {std::pair(GraphOrigin::Inferred, "Inferred from the number of launches"),
                                        {GraphOrigin::Shared, "Given only the frames that several launches share"}}) {
        if (const KernelTally& tally = graphs.of(origin); tally.count > 0)
            text += fmt::format(" {}: {}, with {}.", label, formatCount(tally.count),
                                formatShare(tally.time, graphs.all.time));
    }
    if (std::ranges::all_of(graphs.byOrigin, [](const KernelTally& tally) { return tally.count == 0; }))
        text += " No captured graph fits them.";
    return text;
}

} // namespace ringfire
