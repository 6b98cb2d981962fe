#include "core/bench/record/run_table.h"

#include "core/base/text.h"
#include "core/bench/record/row_tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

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
    if (!measured || measured->nanos <= 0)
        return placementColumns("N/A", "N/A", "N/A", "N/A");
    return placementColumns(figure(measured->nanos / 1000), figure(algorithmBandwidth(row.bytes, measured->nanos)),
                            figure(row.busBandwidth(measured->nanos, ranks)),
                            measured->wrong ? std::to_string(*measured->wrong) : "N/A");
}

/// Each group of a row, the slowest first.
std::string groupLines(const Run& run, const RunRow& row)
{
    constexpr std::size_t kMostShown = 128;
    std::vector<GroupResult> groups = row.groups;
    std::ranges::stable_sort(groups, std::greater(),
                             [](const GroupResult& group) { return group.nanos.value_or(HUGE_VAL); });
    std::string text = fmt::format("#\n# Groups in {}, {}, out of place\n#{:>11}{:>14}{:>7}  group\n", row.describe(),
                                   row.captured ? "graph" : "eager", "time (us)", "busbw (GB/s)", "round");
    for (const GroupResult& group : std::span(groups).first(std::min(groups.size(), kMostShown))) {
        const auto bandwidth = row.busBandwidth(group.nanos.value_or(0), run.ranks());
        text += fmt::format("#{:>11}{:>14}{:>7}  {}{}\n", group.nanos ? figure(*group.nanos / 1000) : "failed",
                            bandwidth ? fmt::format("{:.4g}", *bandwidth) : "N/A", group.round,
                            nameOfGroup(run, group.ranks), group.wrong > 0 ? ", with wrong results" : "");
    }
    if (groups.size() > kMostShown)
        text += fmt::format("# The run file has the other {}\n", groups.size() - kMostShown);
    return text;
}

/// For the largest eager size of each collective on each set of groups.
std::string groupTables(const Run& run)
{
    std::map<std::tuple<std::string, int, CollectiveKind>, const RunRow*> largest;
    for (const RunRow& row : run.rows) {
        if (!row.groupSize || row.captured || row.tuning.isForced())
            continue;
        const RunRow*& known = largest[{row.grouping, *row.groupSize, row.kind}];
        known = known && known->bytes >= row.bytes ? known : &row;
    }
    std::string text;
    for (const auto& entry : largest)
        text += groupLines(run, *entry.second);
    return text;
}

} // namespace

std::string columnTitles(const RunRow& row)
{
    const std::string names = placementColumns("time", "algbw", "busbw", "#wrong");
    const std::string units = placementColumns("(us)", "(GB/s)", "(GB/s)", "");
    const auto comment = [](std::string line) { return line.replace(0, 1, "#"); };
    std::string title = "#\n";
    if (row.groupSize)
        title += fmt::format("# In groups of {}{}\n", *row.groupSize,
                             row.grouping.empty() ? "" : ": " + printable(row.grouping));
    if (row.tuning.isForced())
        title += fmt::format("# Forced to {}\n", row.tuning.describe());
    return fmt::format("{}# {:<44}{:^35}{:^35}{:>28}\n", title, collectiveName(row.kind), "out-of-place", "in-place",
                       "traced, each")
        + comment(fmt::format(kRowFormat, "size", "count", "type", "redop", "root", names, names, "launch", "median",
                              "p95"))
        + comment(fmt::format(kRowFormat, "(B)", "(elements)", "", "", "", units, units, "", "(us)", "(us)"));
}

std::string nameOfGroup(const Run& run, const std::vector<int>& group)
{
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> hosts;
    std::vector<std::string> ranks;
    for (const int rank : group) {
        ranks.push_back(std::to_string(rank));
        if (std::string host = printable(run.devices[static_cast<std::size_t>(rank)].host);
            std::ranges::count(hosts, host) == 0)
            hosts.push_back(std::move(host));
    }
    const auto onThoseHosts = std::ranges::count_if(
        run.devices, [&](const RunDevice& device) { return std::ranges::count(hosts, printable(device.host)) > 0; });
    for (std::vector<std::string>* names : {&hosts, &ranks}) {
        if (names->size() > kMostNamed) {
            names->resize(kMostNamed);
            names->back() = "...";
        }
    }
    if (onThoseHosts == std::ssize(group))
        return join(hosts, " + ");
    return fmt::format("rank{} {} of {}", group.size() > 1 ? "s" : "", join(ranks, ", "), join(hosts, " + "));
}

bool isBelowLeastBandwidth(const Plan& plan, std::optional<double> averageBandwidth)
{
    return plan.leastBandwidth && averageBandwidth.value_or(0) < 0.9 * *plan.leastBandwidth;
}

std::string runHeader(const Run& run)
{
    const Plan& plan = run.plan;
    std::string text = fmt::format("# ringfire-bench {}, {} on {}\n#", RINGFIRE_VERSION, run.backend,
                                   formatCount(static_cast<std::size_t>(run.ranks()), "rank"));
    if (!plan.overhead)
        text += fmt::format(" warmup iters: {} iters: {}", plan.warmup,
                            plan.replays > 0 ? plan.perGraph.value_or(plan.iterations) : plan.iterations);
    text += fmt::format(" graph: {} communicators: {}\n", plan.replays.value_or(0), plan.concurrent);
    if (plan.aggregation > 1)
        text += fmt::format("# agg iters: {}\n", plan.aggregation);
    if (plan.average != Average::Mean)
        text += fmt::format("# average: {}\n", static_cast<int>(plan.average));
    if (plan.allocator != Allocator::Auto)
        text += fmt::format("# Buffers from {}, registration: {}\n",
                            plan.allocator == Allocator::Nccl ? "ncclMemAlloc" : "cudaMalloc",
                            kRegistrationNames[static_cast<std::size_t>(plan.registration)]);
    if (plan.rowSeconds > 0 && plan.replays > 1)
        text += fmt::format("# A row has fewer replays if it would take more than {:g} s\n", *plan.rowSeconds);
    for (const auto& [name, version] : run.versions)
        text += name == "ringfire" ? "" : fmt::format("# {} {}\n", name, version);
    for (const RunDevice& device : run.devices) {
        text += printable(fmt::format("#  Rank {:>2} on {}{}{}{}", device.rank, device.host,
                                      device.name.empty() ? "" : ": " + device.name,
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

std::string rowLine(const RunRow& row, int ranks)
{
    const auto traced = [&](Nanos Spread::* part) {
        const auto& spread = row.outOfPlace.traced;
        return figure(spread ? std::optional(static_cast<double>((*spread).*part) / 1000) : std::nullopt);
    };
    return fmt::format(kRowFormat, row.bytes, row.count, dataTypeName(row.type),
                       isReducing(row.kind) ? kReductionNames[static_cast<std::size_t>(row.reduction)] : "none",
                       isRooted(row.kind) ? row.root : -1, placementColumns(row, &row.outOfPlace, ranks),
                       placementColumns(row, row.inPlace ? &*row.inPlace : nullptr, ranks),
                       row.captured ? "graph" : "eager", traced(&Spread::median), traced(&Spread::p95));
}

std::string overheadLine(const OverheadRow& row)
{
    const OverheadRow::Cost cost = row.cost();
    return fmt::format("{:>11}{:>12}{:>15.1f}{:>12.2f}{:>+9.2f}%{:>+6.2f}%{:>+7.2f}%{:>7}\n", row.perGraph, row.bytes,
                       cost.untracedNanos / 1000, cost.addedNanos / 1000, cost.percent, cost.leastPercent,
                       cost.mostPercent, row.lost);
}

std::string runFooter(const Run& run, bool isWhole, std::optional<double> averageBandwidth)
{
    std::int64_t wrong = 0;
    std::int64_t lost = 0;
    for (const RunRow& row : run.rows) {
        wrong += row.outOfPlace.wrong.value_or(0) + (row.inPlace ? row.inPlace->wrong.value_or(0) : 0);
        lost += row.outOfPlace.lost + (row.inPlace ? row.inPlace->lost : 0);
    }
    std::string text = groupTables(run);
    // Scripts take this line as the sign that a run was whole.
    if (!run.rows.empty() && isWhole && std::ranges::none_of(run.rows, hasFailedGroup)) {
        const char* verdict = isBelowLeastBandwidth(run.plan, averageBandwidth) ? " FAILED"
            : run.plan.leastBandwidth                                           ? " OK"
                                                                                : "";
        text += fmt::format("#\n# Out of bounds values : {} {}\n# Avg bus bandwidth    : {}{}\n"
                            "# Collectives that lost a stamp : {}\n",
                            wrong, wrong == 0 ? "OK" : "FAILED",
                            averageBandwidth ? fmt::format("{:g}", *averageBandwidth) : "N/A", verdict, lost);
    }
    if (const std::size_t rows = run.rows.size() + run.overhead.size() + run.refused.size(); rows < run.plannedRows)
        text += fmt::format("# The run ended after {} of {} rows\n", rows, run.plannedRows);
    return text;
}

} // namespace ringfire::bench
