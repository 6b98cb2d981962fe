#include "core/runs/comparison.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ringfire {
namespace {

std::string whyNoTime(const RecordedRun& run, const RecordedRow& wanted, std::string_view side)
{
    const bool endedEarly = run.failed && run.complete != true;
    if (endedEarly && (run.rows.empty() || run.rows.back().bytes < wanted.bytes))
        return fmt::format("the {} failed before this size", side);
    return fmt::format("outside the sizes that the {} measured", side);
}

void judgeRow(ComparedRow& row, double thresholdPercent)
{
    const ComparedSide& base = row.base;
    const ComparedSide& candidate = row.candidate;
    if (base.time && candidate.time)
        row.ratio = candidate.time->nanos / base.time->nanos;
    if (!row.run->kind)
        row.remark = row.run->flaw.empty() ? "the collective is unknown" : row.run->flaw;
    else if (!base.run || !candidate.run)
        row.remark = fmt::format("the {} lacks this collective", base.run ? "candidate" : "baseline");
    else
        row.remark = obstacleBetween(*base.run, *candidate.run);
    if (row.remark.empty() && !row.ratio)
        row.remark = !row.row->time ? "no time was recorded"
            : base.time             ? whyNoTime(*candidate.run, *row.row, "candidate")
                                    : whyNoTime(*base.run, *row.row, "baseline");
    if (row.remark.empty() && (base.row->wrong > 0 || candidate.row->wrong > 0))
        row.remark = "the results were wrong";
    if (!row.remark.empty())
        return;

    const Timing& from = *base.time;
    const Timing& to = *candidate.time;
    const bool pastThreshold = std::abs(*row.ratio - 1) * 100 > thresholdPercent;
    // The baseline says what is usual. A candidate that has become erratic must not hide in its own spread.
    const bool pastSpread = to.nanos > from.high() || to.nanos < from.low();
    row.verdict = !pastThreshold || !pastSpread ? SpeedVerdict::Same
        : *row.ratio > 1                        ? SpeedVerdict::Slower
                                                : SpeedVerdict::Faster;
    std::vector<std::string> remarks;
    if (pastThreshold && !pastSpread)
        remarks.emplace_back("within the spread");
    if (base.interpolated || candidate.interpolated)
        remarks.emplace_back("interpolated");
    if (!base.row->dtype.empty() && !candidate.row->dtype.empty() && base.row->dtype != candidate.row->dtype)
        remarks.push_back(
            fmt::format("{} against {}", torchTypeName(base.row->dtype), torchTypeName(candidate.row->dtype)));
    if (base.row->graph && candidate.row->graph && base.row->graph != candidate.row->graph)
        remarks.emplace_back(*base.row->graph ? "graph against eager" : "eager against graph");
    row.remark = join(remarks, ", ");
}

void addCallTo(TimeSplit& split, const TracedCall& call, double benchmark, double weight)
{
    const double rest = static_cast<double>(call.duration - call.wait.value_or(0)) - benchmark;
    split.recorded += weight * static_cast<double>(call.duration);
    split.benchmark += weight * benchmark;
    if (call.wait)
        split.wait = split.wait.value_or(0) + weight * static_cast<double>(*call.wait);
    split.rest += weight * rest;
    split.saving += weight * std::max(0.0, std::min(rest, static_cast<double>(call.blocking)));
}

void splitJobTime(Comparison& comparison)
{
    const Recording* job = comparison.job();
    if (!job)
        return;
    const double perStep = 1 / static_cast<double>(job->steps->count);
    for (ComparedRow& row : comparison.rows) {
        const ComparedSide& benchmark = job == comparison.base.get() ? row.candidate : row.base;
        for (const TracedCall& call : row.row->traced) {
            if (row.verdict == SpeedVerdict::NotComparable) {
                comparison.uncoveredNanos += call.inStep ? perStep * static_cast<double>(call.duration) : 0;
                continue;
            }
            addCallTo(row.split ? *row.split : row.split.emplace(), call, benchmark.time->nanos,
                      1 / static_cast<double>(row.row->traced.size()));
            if (call.inStep)
                addCallTo(comparison.step ? *comparison.step : comparison.step.emplace(), call, benchmark.time->nanos,
                          perStep);
        }
    }
}

std::map<std::string, std::set<std::string>> setupOf(const Recording& recording)
{
    std::map<std::string, std::set<std::string>> setup;
    for (const RecordedRun& run : recording.runs) {
        const auto add = [&](const std::string& what, const std::string& value) {
            if (!value.empty())
                setup[what].insert(value);
        };
        add("Ranks", run.ranks ? std::to_string(*run.ranks) : "");
        add("Nodes", run.nodes ? std::to_string(*run.nodes) : "");
        add("Groups", run.groupCount ? std::to_string(*run.groupCount) : "");
        add("Aggregation", run.aggregation ? std::to_string(*run.aggregation) : "");
        add("Backend", run.backend);
        add("GPU", run.gpu.empty() || !run.sharesGpus ? run.gpu : run.gpu + " (shared)");
        add("NCCL", run.version);
        add("Placement", run.inPlace ? "in place" : run.complete ? "out of place" : "");
        for (const auto& [key, value] : run.settings)
            add(key, value);
        for (const RecordedRow& row : run.rows)
            add("Launch", !row.graph ? "" : *row.graph ? "graph" : "eager");
    }
    return setup;
}

std::vector<SetupDifference> differencesBetween(const Recording& base, const Recording& candidate)
{
    auto first = setupOf(base);
    auto second = setupOf(candidate);
    // Of many settings, only those of a side that records any can be told to differ.
    const auto hasSettings = [](const Recording& side) {
        return std::ranges::any_of(side.runs, [](const RecordedRun& run) { return !run.settings.empty(); });
    };
    const bool bothHaveSettings = hasSettings(base) && hasSettings(candidate);
    for (const auto& [what, values] : second)
        first[what];
    const auto shown = [](const std::set<std::string>& values) {
        return values.empty() ? "not recorded" : join({values.begin(), values.end()}, " and ");
    };
    std::vector<SetupDifference> differences;
    for (const auto& [what, values] : first) {
        const bool oneSided = values.empty() || second[what].empty();
        const bool isSetting = what.starts_with("NCCL_");
        constexpr std::array kOftenUnknown{"Placement", "Launch", "Nodes", "Groups", "Aggregation"};
        if (values == second[what] || (oneSided && std::ranges::count(kOftenUnknown, what) > 0)
            || (isSetting && !bothHaveSettings && (base.steps || candidate.steps)))
            continue;
        differences.push_back({what, shown(values), shown(second[what]), !oneSided || (isSetting && bothHaveSettings)});
    }
    std::ranges::stable_sort(differences, {}, [](const SetupDifference& difference) {
        return std::tuple(difference.what != "Ranks", difference.what != "Nodes", difference.what.starts_with("NCCL_"));
    });
    return differences;
}

} // namespace

const Recording* Comparison::job() const
{
    if (base->steps.has_value() == candidate->steps.has_value())
        return nullptr;
    return base->steps ? base.get() : candidate.get();
}

std::vector<std::string> Comparison::failuresAbove(double percent) const
{
    std::size_t slower = 0;
    std::size_t judged = 0;
    for (const ComparedRow& row : rows) {
        slower += row.verdict == SpeedVerdict::Slower && (*row.ratio - 1) * 100 > percent ? 1 : 0;
        judged += row.verdict == SpeedVerdict::NotComparable ? 0 : 1;
    }
    const auto lacking = static_cast<std::size_t>(std::ranges::count_if(rows, [](const ComparedRow& row) {
        return row.base.row == row.row && row.base.time
            && (!row.candidate.time || row.base.run->ranks != row.candidate.run->ranks);
    }));
    std::vector<std::string> failures;
    if (slower > 0)
        failures.push_back(
            fmt::format("{} of {} slower by more than {}%", slower, formatCount(judged, "row"), percent));
    if (judged == 0)
        failures.emplace_back("no row could be compared");
    else if (lacking > 0)
        failures.push_back(fmt::format("the candidate lacks {} of the baseline", formatCount(lacking, "row")));
    if (std::ranges::any_of(candidate->runs, [&](const RecordedRun& run) {
            return std::ranges::any_of(run.rows, [](const RecordedRow& row) { return row.wrong > 0; }) || run.failed
                || (!run.ending.empty() && (run.complete == true || lacking > 0));
        }))
        failures.emplace_back("the candidate failed, had wrong results or ended early");
    return failures;
}

Comparison compareRecordings(std::shared_ptr<const Recording> base, std::shared_ptr<const Recording> candidate,
                             const CompareOptions& options, const Progress& progress)
{
    Comparison comparison{std::move(base), std::move(candidate), options};
    comparison.differences = differencesBetween(*comparison.base, *comparison.candidate);
    CounterpartIndex baseRows(*comparison.base);
    CounterpartIndex candidateRows(*comparison.candidate);
    for (const bool fromBase : {true, false}) {
        const Recording& own = fromBase ? *comparison.base : *comparison.candidate;
        CounterpartIndex& others = fromBase ? candidateRows : baseRows;
        // Beside a trace, a benchmark's other sizes are of no interest.
        if (comparison.job() && comparison.job() != &own)
            continue;
        for (const RecordedRun& run : own.runs) {
            for (const RecordedRow& row : run.rows) {
                progress.throwIfCancelled();
                if ((row.bytes == 0 && run.kind != CollectiveKind::Barrier)
                    || (!fromBase && candidateRows.isTaken(row)))
                    continue;
                const ComparedSide here{&run, &row, row.time};
                const ComparedSide there = others.counterpartOf(run, row);
                others.take(there);
                judgeRow(comparison.rows.emplace_back(
                             ComparedRow{&run, &row, fromBase ? here : there, fromBase ? there : here}),
                         options.thresholdPercent);
            }
        }
    }
    std::ranges::stable_sort(comparison.rows, {},
                             [](const ComparedRow& row) { return std::pair(row.run->kind, row.row->bytes); });
    splitJobTime(comparison);
    return comparison;
}

BenchmarkTime benchmarkTimeOf(const CounterpartIndex& benchmark, const RecordedRun& run, const RecordedRow& row)
{
    const ComparedSide side = benchmark.counterpartOf(run, row);
    if (!side.run)
        return {.obstacle = "the benchmark lacks " + run.label()};
    if (std::string obstacle = obstacleBetween(run, *side.run); !obstacle.empty())
        return {.obstacle = std::move(obstacle)};
    if (!side.time)
        return {.obstacle = formatWeight(row.bytes, Unit::Size) + " is outside the sizes that the benchmark measured"};
    return {side.time->nanos};
}

std::optional<double> bestBusBandwidth(const Recording& recording)
{
    std::optional<double> best;
    for (const RecordedRun& run : recording.runs) {
        for (const RecordedRow& row : run.rows) {
            if (row.time && run.ranks != 1)
                best = std::max(best, run.busBandwidth(row.bytes, recording.steps ? row.time->low() : row.time->nanos));
        }
    }
    return best;
}

} // namespace ringfire
