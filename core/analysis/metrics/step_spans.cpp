#include "core/analysis/metrics/step_spans.h"

#include "core/analysis/metrics/step_cursor.h"

#include <map>

namespace ringfire {
namespace {

/// When the first GPU work that has a recorded launch starts.
Nanos firstLaunchedStart(const Rank& rank)
{
    Nanos first = INT64_MAX;
    for (const GpuTrack& stream : rank.streams) {
        const auto launched =
            std::ranges::find_if(stream.launchThreads, [](auto thread) { return thread != GpuTrack::kNoThread; });
        if (launched != stream.launchThreads.end())
            first = std::min(first, stream.starts[launched - stream.launchThreads.begin()]);
    }
    return first;
}

} // namespace

std::vector<StepSpan> stepSpansOf(const Rank& rank, const Progress& progress)
{
    if (rank.digest)
        return rank.digest->steps;
    if (rank.steps.empty())
        return {};
    std::map<std::int64_t, StepSpan> spans;
    for (const Step& step : rank.steps) {
        StepSpan& span =
            spans.try_emplace(step.number, StepSpan{step.number, step.range.start, step.range.end}).first->second;
        span.finish = std::max(span.finish, step.range.end);
    }

    const Step& first = rank.steps.front();
    const Nanos firstLaunched = firstLaunchedStart(rank);
    Nanos endOfEarlierWork = INT64_MIN;
    StepCursor cursor(rank);
    StepSpan* latest = &spans[first.number];
    for (const GpuTrack& stream : rank.streams) {
        for (std::size_t row = 0; row < stream.starts.size(); ++row) {
            progress.throwIfCancelled(row);
            const bool hasLaunch = stream.launchThreads[row] != GpuTrack::kNoThread;
            const std::optional<std::int64_t> step = hasLaunch ? cursor.stepAt(stream.launchTimes[row]) : std::nullopt;
            const bool isEarlier =
                hasLaunch ? stream.launchTimes[row] < first.range.start : stream.starts[row] < firstLaunched;
            if (step && latest->number != *step)
                latest = &spans[*step];
            if (step)
                latest->finish = std::max(latest->finish, stream.ends[row]);
            else if (isEarlier && firstLaunched != INT64_MAX)
                endOfEarlierWork = std::max(endOfEarlierWork, stream.ends[row]);
        }
    }
    if (StepSpan& span = spans[first.number]; endOfEarlierWork < span.finish)
        span.start = std::max(span.start, endOfEarlierWork);

    std::vector<StepSpan> steps;
    steps.reserve(spans.size());
    for (const auto& entry : spans)
        steps.push_back(entry.second);
    constexpr Nanos kTimesShorterThanAStep = 10;
    const auto length = [](const StepSpan& span) { return span.finish - span.start; };
    if (rank.hasProfilerSteps() && steps.size() > 1
        && length(steps.back()) < length(steps[steps.size() - 2]) / kTimesShorterThanAStep)
        steps.pop_back();
    return steps;
}

} // namespace ringfire
