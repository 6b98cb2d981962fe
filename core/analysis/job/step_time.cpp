#include "core/analysis/job/step_time.h"

#include "core/analysis/metrics/step_spans.h"
#include "core/base/parallel.h"
#include "core/base/time_range.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

struct JobStepSpan {
    Nanos start = INT64_MIN;
    Nanos finish = INT64_MIN;
    std::size_t ranks = 0;
};

/// Of the steps that most ranks recorded.
std::map<std::int64_t, JobStepSpan> jobStepSpans(const Capture& capture, const Clocks& clocks,
                                                 std::optional<std::size_t> onlyRank, const Progress& progress)
{
    const std::size_t first = std::min(onlyRank.value_or(0), capture.ranks.size());
    const std::size_t end = onlyRank ? std::min(first + 1, capture.ranks.size()) : capture.ranks.size();
    std::vector<std::vector<StepSpan>> spans(end - first);
    parallelFor(spans.size(), usableCores(),
                [&](std::size_t i) { spans[i] = stepSpansOf(capture.ranks[first + i], progress); });

    std::map<std::int64_t, JobStepSpan> steps;
    std::size_t mostRanks = 0;
    for (auto rank = static_cast<std::uint32_t>(first); rank < end; ++rank) {
        for (const StepSpan& own : spans[rank - first]) {
            JobStepSpan& step = steps[own.number];
            step.start = std::max(step.start, clocks.aligned(capture, rank, own.start));
            step.finish = std::max(step.finish, clocks.aligned(capture, rank, own.finish));
            ++step.ranks;
            mostRanks = std::max(mostRanks, step.ranks);
        }
    }
    std::erase_if(steps, [&](const auto& entry) { return entry.second.ranks < mostRanks; });
    return steps;
}

/// One rank needs no comparison of clocks.
Clocks clocksForSteps(const Capture& capture, const Filter& filter, const Progress& progress)
{
    if (filter.rank || capture.ranks.size() == 1)
        return {.errors = std::vector<ClockError>(capture.ranks.size())};
    return matchCollectives(capture, progress).clocks;
}

} // namespace

std::optional<StepTime> StepTime::of(const std::vector<Nanos>& times, bool inferred, std::optional<BatchPhase> phase)
{
    const std::optional<TimeSpread> spread = timeSpreadOf(times);
    if (!spread)
        return std::nullopt;
    return StepTime{spread->median, spread->p95, deviationOf(times, spread->median), times.size(), inferred, phase};
}

std::string StepTime::noun() const
{
    if (phase)
        return fmt::format("{} step", kBatchPhaseNames[toIndex(*phase)]);
    return inferred ? "inferred step" : "step";
}

std::string StepTime::describe() const
{
    const std::string steps = formatCount(count, noun());
    if (count == 1)
        return formatTime(median) + " in " + steps;
    return fmt::format("{} ± {} over {}", formatTime(median), formatTime(deviation), steps);
}

bool hasInferredSteps(const Capture& capture, std::optional<std::size_t> rank)
{
    return rank ? capture.ranks[*rank].hasInferredSteps() : std::ranges::any_of(capture.ranks, &Rank::hasInferredSteps);
}

std::map<std::int64_t, TimeRange> rangesByStep(const Capture& capture, const Clocks& clocks,
                                               std::optional<std::size_t> rank, const Progress& progress)
{
    std::map<std::int64_t, TimeRange> ranges;
    std::optional<std::pair<std::int64_t, Nanos>> previous; // its number and its finish
    for (const auto& [number, step] : jobStepSpans(capture, clocks, rank, progress)) {
        const bool follows = previous && previous->first == number - 1;
        const Nanos from = follows ? previous->second : step.start;
        const Nanos finish = std::max(from, step.finish);
        ranges[number] = {from, finish};
        previous = {number, finish};
    }
    return ranges;
}

std::optional<StepTime> stepTimeOf(const Capture& capture, const Clocks& clocks, const Filter& filter,
                                   const Progress& progress)
{
    std::vector<Nanos> times;
    for (const auto& [number, range] : rangesByStep(capture, clocks, filter.rank, progress)) {
        if (filter.step.value_or(number) == number)
            times.push_back(lengthOf(range));
    }
    return StepTime::of(times, hasInferredSteps(capture, filter.rank));
}

std::optional<StepTime> stepTimeOf(const Capture& capture, const Filter& filter, const Progress& progress)
{
    if (std::ranges::all_of(capture.ranks, [](const Rank& rank) { return rank.steps.empty(); }))
        return std::nullopt;
    return stepTimeOf(capture, clocksForSteps(capture, filter, progress), filter, progress);
}

std::map<BatchPhase, StepTime> stepTimesByPhase(const Capture& capture, const Filter& filter, const Progress& progress)
{
    std::map<std::int64_t, BatchPhase> phases;
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        for (const Step& step : capture.ranks[rank].steps) {
            const bool isWanted =
                filter.rank.value_or(rank) == rank && filter.step.value_or(step.number) == step.number;
            if (isWanted && step.batch.phase)
                phases.try_emplace(step.number, *step.batch.phase);
        }
    }
    if (phases.empty())
        return {};
    std::map<BatchPhase, std::vector<Nanos>> times;
    const Clocks clocks = clocksForSteps(capture, filter, progress);
    for (const auto& [number, range] : rangesByStep(capture, clocks, filter.rank, progress)) {
        if (const auto phase = phases.find(number); phase != phases.end())
            times[phase->second].push_back(lengthOf(range));
    }
    std::map<BatchPhase, StepTime> byPhase;
    for (const auto& [phase, ofPhase] : times)
        byPhase[phase] = StepTime::of(ofPhase, false, phase).value_or(StepTime());
    return byPhase;
}

} // namespace ringfire
