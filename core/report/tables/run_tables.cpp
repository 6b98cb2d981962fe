#include "core/report/tables/run_tables.h"

#include "core/report/runs_report.h"
#include "core/runs/run_series.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

Table measuredRowTable(const std::shared_ptr<const Run>& run, bool inPlace)
{
    const auto measured = [inPlace](const RunRow& row) -> const Measurement& {
        return inPlace && row.inPlace ? *row.inPlace : row.outOfPlace;
    };
    const auto algorithm = [=](const RunRow& row) { return algorithmBandwidth(row.bytes, measured(row).nanos); };
    const auto bus = [=](const RunRow& row) { return row.busBandwidth(measured(row).nanos, run->ranks()); };
    const auto traced = [=](Nanos Spread::* part) {
        return [=](const RunRow& row) { return measured(row).traced ? Cell((*measured(row).traced).*part) : Cell(); };
    };
    TableOf<RunRow> table("rows", run->rows, run);
    table.addShown("Collective", Quantity::Text, [](const RunRow& row) { return collectiveName(row.kind); });
    table.addShown("Type", Quantity::Text,
                   [](const RunRow& row) { return torchTypeName(dataTypeName(row.type)) + variantOf(row); });
    table.addShown("Launch", Quantity::Text, [](const RunRow& row) { return row.captured ? "graph" : "eager"; });
    table.addShown("Size", Quantity::Size, &RunRow::bytes);
    table.addShown("Time", Quantity::Time,
                   [=](const RunRow& row) { return measured(row).nanos > 0 ? Cell(measured(row).nanos) : Cell(); });
    table.addShown("Alg GB/s", Quantity::Number, algorithm).words([=](const RunRow& row) {
        return bandwidthText(*algorithm(row));
    });
    table.addShown("Bus GB/s", Quantity::Number, bus).words([=](const RunRow& row) {
        return bandwidthText(*bus(row));
    });
    table.addShown("Median", Quantity::Time, traced(&Spread::median));
    table.addShown("p95", Quantity::Time, traced(&Spread::p95));
    table.addShown("Slowest", Quantity::Time, traced(&Spread::most));
    table.addShown("Wrong", Quantity::Number, [=](const RunRow& row) { return measured(row).wrong; })
        .help("Elements whose result was wrong");
    table.addShown("Untimed", Quantity::Number, [=](const RunRow& row) { return measured(row).lost; })
        .help("Calls whose timestamps the tracer lost");
    for (Column& column : table.columns)
        column.unknown = "–";
    return table;
}

Table overheadTable(const std::shared_ptr<const Run>& run)
{
    using Cost = OverheadRow::Cost;
    TableOf<OverheadRow> table("overhead", run->overhead, run);
    const auto addPercent = [&table](const char* title, double Cost::* part) {
        table.addShown(title, Quantity::Number, [part](const OverheadRow& row) { return row.cost().*part; })
            .words([part](const OverheadRow& row) { return fmt::format("{:+.2f}%", row.cost().*part); });
    };
    table.addShown("Calls per graph", Quantity::Number, &OverheadRow::perGraph);
    table.addShown("Size", Quantity::Size, &OverheadRow::bytes);
    table.addShown("Untraced replay", Quantity::Time, [](const OverheadRow& row) { return row.cost().untracedNanos; });
    table.addShown("Added", Quantity::Time, [](const OverheadRow& row) { return row.cost().addedNanos; });
    addPercent("Overhead", &Cost::percent);
    addPercent("Lowest", &Cost::leastPercent);
    addPercent("Highest", &Cost::mostPercent);
    table.addShown("Untimed", Quantity::Number, &OverheadRow::lost);
    return table;
}

} // namespace

Table runTable(const std::shared_ptr<const Run>& run, bool inPlace)
{
    return run->plan.overhead ? overheadTable(run) : measuredRowTable(run, inPlace);
}

std::string runHeadline(const Run& run, bool inPlace)
{
    if (run.plan.overhead)
        return "What tracing adds to a replay";
    if (run.outcome == Outcome::Wrong)
        return "Some results were wrong.";
    if (std::ranges::none_of(run.rows, [](const RunRow& row) { return row.outOfPlace.nanos > 0; }))
        return run.outcome == Outcome::Unfinished ? "Nothing is measured yet." : "Nothing was measured.";
    std::string headline = fmt::format("{} takes {}.", collectiveName(run.rows[0].kind),
                                       formatCell(run.rows[0].outOfPlace.nanos, Quantity::Time));
    double best = 0;
    for (const SizeSeries& series : seriesBySize(run, inPlace)) {
        const SizeSeries::Point& point = *std::ranges::max_element(series.points, {}, &SizeSeries::Point::bandwidth);
        if (point.bandwidth <= best)
            continue;
        best = point.bandwidth;
        headline = fmt::format("{} reaches {} GB/s at {}.", collectiveName(series.kind), bandwidthText(best),
                               formatWeight(point.bytes, Unit::Size));
    }
    return headline;
}

} // namespace ringfire
