#include "core/analysis/job/period.h"

#include "core/analysis/metrics/self_time.h"
#include "core/base/time_range.h"

namespace ringfire {
namespace {

/// A stretch of the job's clock, with what puts each rank's times on it.
TimeSelection onEveryClock(const JobAnalysis& job, TimeRange range)
{
    TimeSelection stretch{range};
    for (std::uint32_t rank = 0; rank < job.capture->ranks.size(); ++rank)
        stretch.shifts.push_back(job.capture->ranks[rank].clockBase - job.matching.clocks.errorAt(rank, range.start));
    return stretch;
}

Period periodOfSteps(const JobAnalysis& job, const std::map<std::int64_t, TimeRange>& steps, bool areInferred)
{
    Period period{.kind = Period::Kind::Steps};
    std::vector<Nanos> times;
    times.reserve(steps.size());
    for (const auto& [number, step] : steps) {
        period.steps.push_back(number);
        times.push_back(lengthOf(step));
        period.length += lengthOf(step);
        period.fastestStep = std::min(period.fastestStep, lengthOf(step));
        period.slowestStep = std::max(period.slowestStep, lengthOf(step));
        if (!period.stretches.empty() && period.stretches.back().range.end == step.start)
            period.stretches.back().range.end = step.end;
        else
            period.stretches.push_back(onEveryClock(job, step));
    }
    period.length /= period.divisor();
    period.stepTime = StepTime::of(times, areInferred);
    for (const Rank& rank : job.capture->ranks) {
        std::vector<std::int64_t> own;
        std::ranges::transform(rank.steps, std::back_inserter(own), &Step::number);
        std::ranges::sort(own);
        period.recorded.push_back(std::ranges::includes(own, period.steps) ? period.length : 0);
    }
    return period;
}

Period periodOfStretch(const Capture& capture, Period::Kind kind, const TimeSelection& stretch)
{
    Period period{.kind = kind, .length = lengthOf(stretch.range), .stretches = {stretch}};
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        const TimeRange span = capture.ranks[rank].span().value_or(TimeRange());
        period.recorded.push_back(lengthOf(overlapOf(span, stretch.on(rank))));
    }
    return period;
}

/// As long as the longest of the chosen ranks. Their clocks may be far apart, so each starts at its own first event.
std::optional<Period> periodOfRecording(const Capture& capture, std::optional<std::size_t> chosenRank)
{
    TimeSelection stretch;
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        const TimeRange span = capture.ranks[rank].span().value_or(TimeRange());
        stretch.shifts.push_back(-span.start);
        if (chosenRank.value_or(rank) == rank)
            stretch.range.end = std::max(stretch.range.end, lengthOf(span));
    }
    if (stretch.range.end == 0)
        return std::nullopt;
    return periodOfStretch(capture, Period::Kind::Recording, stretch);
}

} // namespace

std::vector<TimeRange> Period::timesOn(std::size_t rank) const
{
    std::vector<TimeRange> times;
    times.reserve(stretches.size());
    for (const TimeSelection& stretch : stretches)
        times.push_back(stretch.on(rank));
    // The corrections of a rank's clock can make two overlap.
    return unionOf(std::move(times));
}

std::optional<Period> periodOf(const JobAnalysis& job, const Filter& filter, const Progress& progress)
{
    if (filter.times)
        return periodOfStretch(*job.capture, Period::Kind::Range, *filter.times);
    std::map<std::int64_t, TimeRange> steps = rangesByStep(*job.capture, job.matching.clocks, filter.rank, progress);
    std::erase_if(steps, [&](const auto& step) { return filter.step.value_or(step.first) != step.first; });
    if (!steps.empty())
        return periodOfSteps(job, steps, hasInferredSteps(*job.capture, filter.rank));
    return filter.step ? std::nullopt : periodOfRecording(*job.capture, filter.rank);
}

} // namespace ringfire
