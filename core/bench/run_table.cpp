#include "core/bench/run_table.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire::bench {
namespace {

constexpr std::string_view kRowFormat = "{:>12}{:>12}{:>10}{:>7}{:>5}{}{}{:>8}{:>10}{:>10}\n";

std::string figure(std::optional<double> value)
{
    return value ? fmt::format("{:.{}f}", *value, *value < 10'000 ? 2 : 0) : "N/A";
}

std::string placementColumns(std::string_view time, std::string_view algbw, std::string_view busbw,
                             std::string_view wrong)
{
    return fmt::format("{:>10}{:>9}{:>9}{:>7}", time, algbw, busbw, wrong);
}

std::string placementColumns(const RunRow& row, const Measurement* measured, int ranks)
{
    if (!measured)
        return placementColumns("N/A", "N/A", "N/A", "N/A");
    return placementColumns(figure(measured->nanos / 1000), figure(algorithmBandwidth(row.bytes, measured->nanos)),
                            figure(row.busBandwidth(measured->nanos, ranks)),
                            measured->wrong ? std::to_string(*measured->wrong) : "N/A");
}

std::string columnTitles(CollectiveKind kind)
{
    const std::string names = placementColumns("time", "algbw", "busbw", "#wrong");
    const std::string units = placementColumns("(us)", "(GB/s)", "(GB/s)", "");
    const auto comment = [](std::string line) { return line.replace(0, 1, "#"); };
    return fmt::format("#\n# {:<44}{:^35}{:^35}{:>28}\n", collectiveName(kind), "out-of-place", "in-place",
                       "traced, each")
        + comment(fmt::format(kRowFormat, "size", "count", "type", "redop", "root", names, names, "launch", "median",
                              "p95"))
        + comment(fmt::format(kRowFormat, "(B)", "(elements)", "", "", "", units, units, "", "(us)", "(us)"));
}

} // namespace

std::string runHeader(const Run& run)
{
    const Plan& plan = run.plan;
    std::string text = fmt::format("# ringfire-bench {}, {} on {}\n#", RINGFIRE_VERSION, run.backend,
                                   formatCount(static_cast<std::size_t>(run.ranks()), "rank"));
    if (!plan.overhead)
        text += fmt::format(" warmup iters: {} iters: {}", plan.warmup,
                            plan.replays > 0 ? plan.perGraph.value_or(plan.iterations) : plan.iterations);
    text += fmt::format(" graph: {} communicators: {}\n", plan.replays.value_or(0), plan.concurrent);
    for (const auto& [name, version] : run.versions)
        text += name == "ringfire" ? "" : fmt::format("# {} {}\n", name, version);
    for (const RunDevice& device : run.devices) {
        text += printable(fmt::format("#  Rank {:>2} on {}: {}{}{}", device.rank, device.host, device.name,
                                      device.busId.empty() ? "" : " [" + device.busId + "]",
                                      device.link.empty() ? "" : ", " + device.link))
            + '\n';
    }
    for (const std::string& note : run.notes)
        text += "# " + note + '\n';
    if (plan.overhead)
        text += "#\n# per graph        size  untraced (us)  added (us)  overhead   from      to   lost\n";
    return text;
}

std::string lastRowLines(const Run& run)
{
    using enum CollectiveKind;
    const RunRow& row = run.rows.back();
    const bool isFirst = run.rows.size() == 1 || run.rows[run.rows.size() - 2].kind != row.kind;
    const bool sums = row.kind == AllReduce || row.kind == Reduce || row.kind == ReduceScatter;
    const bool rooted = row.kind == Broadcast || row.kind == Reduce || row.kind == Gather || row.kind == Scatter;
    const auto traced = [&](Nanos Spread::* part) {
        const auto& spread = row.outOfPlace.traced;
        return figure(spread ? std::optional(static_cast<double>((*spread).*part) / 1000) : std::nullopt);
    };
    return (isFirst ? columnTitles(row.kind) : "")
        + fmt::format(kRowFormat, row.bytes, row.count, dataTypeName(row.type), sums ? "sum" : "none", rooted ? 0 : -1,
                      placementColumns(row, &row.outOfPlace, run.ranks()),
                      placementColumns(row, row.inPlace ? &*row.inPlace : nullptr, run.ranks()),
                      row.captured ? "graph" : "eager", traced(&Spread::median), traced(&Spread::p95));
}

std::string overheadLine(const OverheadRow& row)
{
    const OverheadRow::Cost cost = row.cost();
    return fmt::format("{:>11}{:>12}{:>15.1f}{:>12.2f}{:>+9.2f}%{:>+6.2f}%{:>+7.2f}%{:>7}\n", row.perGraph, row.bytes,
                       cost.untracedNanos / 1000, cost.addedNanos / 1000, cost.percent, cost.leastPercent,
                       cost.mostPercent, row.lost);
}

std::string runFooter(const Run& run)
{
    std::int64_t wrong = 0;
    std::int64_t lost = 0;
    for (const RunRow& row : run.rows) {
        wrong += row.outOfPlace.wrong.value_or(0) + (row.inPlace ? row.inPlace->wrong.value_or(0) : 0);
        lost += row.outOfPlace.lost + (row.inPlace ? row.inPlace->lost : 0);
    }
    std::string text;
    // Scripts take this line as the sign that a run was whole.
    if (!run.rows.empty() && (run.outcome == Outcome::Done || run.outcome == Outcome::Wrong))
        text += fmt::format("#\n# Out of bounds values : {} {}\n# Collectives that lost a stamp : {}\n", wrong,
                            wrong == 0 ? "OK" : "FAILED", lost);
    if (const std::size_t rows = run.rows.size() + run.overhead.size(); rows < run.plannedRows)
        text += fmt::format("# The run ended after {} of {} rows\n", rows, run.plannedRows);
    return text;
}

} // namespace ringfire::bench
