#include "core/analysis/metrics/step_cursor.h"
#include "core/analysis/metrics/step_spans.h"
#include "core/analysis/path/graph_builder.h"

#include <algorithm>

namespace ringfire {
namespace {

/// What a step's start and finish are the latest of.
struct StepEnds {
    std::vector<PointId> starts, finishes;
    std::vector<std::uint32_t> ranks;
};

using EndsByStep = std::map<std::optional<std::int64_t>, StepEnds>;

/// The first step of a rank cannot start before the work from before it has ended.
void addEarlierWork(GraphBuilder& builder, std::uint32_t rank, const StepSpan& first, StepEnds& ends)
{
    const Rank& rows = builder.capture.ranks[rank];
    if (first.start <= rows.steps.front().range.start)
        return;
    for (std::uint32_t track = 0; track < rows.streams.size(); ++track) {
        const GpuTrack& stream = rows.streams[track];
        std::uint32_t earlier = 0;
        while (earlier < stream.ends.size() && stream.ends[earlier] <= first.start
               && (stream.launchThreads[earlier] == GpuTrack::kNoThread
                   || stream.launchTimes[earlier] < rows.steps.front().range.start))
            ++earlier;
        if (earlier > 0)
            ends.starts.push_back(builder.graph.endOf(rank, {true, track, earlier - 1}));
    }
}

void addStepsOfRank(GraphBuilder& builder, std::uint32_t rank, EndsByStep& steps)
{
    const Rank& rows = builder.capture.ranks[rank];
    const GraphThread* main = mainThreadOf(builder, rank);
    const std::vector<StepSpan> spans = stepSpansOf(rows, builder.progress);
    if (!main || spans.empty())
        return;
    for (const StepSpan& span : spans)
        steps[span.number].ranks.push_back(rank);
    const auto isKept = [&](std::int64_t number) {
        return std::ranges::binary_search(spans, number, {}, &StepSpan::number);
    };
    std::optional<std::int64_t> previous;
    for (const Step& step : rows.steps) {
        if (!isKept(step.number))
            continue;
        if (std::exchange(previous, step.number) != step.number)
            steps[step.number].starts.push_back(builder.pointOn(*main, step.range.start));
        steps[step.number].finishes.push_back(builder.pointOn(*main, step.range.end));
    }
    const auto first = std::ranges::find(spans, rows.steps.front().number, &StepSpan::number);
    if (first != spans.end())
        addEarlierWork(builder, rank, *first, steps[first->number]);

    for (std::uint32_t track = 0; track < rows.streams.size(); ++track) {
        std::map<std::int64_t, std::uint32_t> lastRows;
        StepCursor cursor(rows);
        const GpuTrack& stream = rows.streams[track];
        for (std::uint32_t row = 0; row < stream.starts.size(); ++row) {
            builder.progress.throwIfCancelled(row);
            const bool hasLaunch = stream.launchThreads[row] != GpuTrack::kNoThread;
            if (const auto step = hasLaunch ? cursor.stepAt(stream.launchTimes[row]) : std::nullopt)
                lastRows[*step] = row;
        }
        for (const auto& [number, row] : lastRows) {
            if (isKept(number))
                steps[number].finishes.push_back(builder.graph.endOf(rank, {true, track, row}));
        }
    }
}

/// From the rank's first event to its last.
void addWholeRank(GraphBuilder& builder, std::uint32_t rank, StepEnds& whole)
{
    const Rank& rows = builder.capture.ranks[rank];
    if (!hasTimedWork(rows))
        return;
    std::vector<PointId> firsts;
    for (const GraphThread& thread : std::ranges::equal_range(builder.graph.threads, rank, {}, &GraphThread::rank)) {
        const Track& track = rows.threads[thread.track];
        firsts.push_back(thread.points.front());
        whole.finishes.push_back(builder.pointOn(thread, std::ranges::max(track.ends)));
    }
    for (std::uint32_t track = 0; track < rows.streams.size(); ++track) {
        const auto count = static_cast<std::uint32_t>(rows.streams[track].starts.size());
        if (count == 0)
            continue;
        firsts.push_back(builder.graph.startOf(rank, {true, track, 0}));
        whole.finishes.push_back(builder.graph.endOf(rank, {true, track, count - 1}));
    }
    if (!firsts.empty())
        whole.starts.push_back(std::ranges::min(firsts, {}, [&](PointId point) { return builder.graph[point].time; }));
}

/// A join of some points, and its time by the job's clock.
std::pair<PointId, Nanos> latestOf(GraphBuilder& builder, const std::vector<PointId>& points)
{
    const PointId join = builder.addJoin();
    Nanos time = INT64_MIN;
    for (const PointId point : points) {
        builder.link({point, join});
        time = std::max(time, builder.alignedTimeOf(point));
    }
    return {join, time};
}

PointId latestOnThreads(GraphBuilder& builder, std::vector<PointId> points)
{
    std::erase_if(points, [&](PointId point) { return builder.graph[point].onGpu; });
    return latestOf(builder, points).first;
}

void warnOfRanksWithoutSteps(GraphBuilder& builder, const EndsByStep& steps)
{
    std::vector<std::uint32_t> lacking;
    for (std::uint32_t rank = 0; rank < builder.capture.ranks.size(); ++rank) {
        const auto lacksIt = [&](const GraphStep& step) {
            return step.number && !std::ranges::binary_search(steps.at(step.number).ranks, rank);
        };
        if (hasTimedWork(builder.capture.ranks[rank]) && std::ranges::any_of(builder.graph.steps, lacksIt))
            lacking.push_back(rank);
    }
    if (!lacking.empty()) {
        builder.graph.warnings.push_back("Some steps were not recorded on " + describeRanks(builder.capture, lacking)
                                         + ", so their time is that of the other ranks alone.");
    }
}

} // namespace

void addSteps(GraphBuilder& builder)
{
    EndsByStep steps;
    for (std::uint32_t rank = 0; rank < builder.capture.ranks.size(); ++rank)
        addStepsOfRank(builder, rank, steps);
    const bool hasSteps = !steps.empty();
    for (std::uint32_t rank = 0; !hasSteps && rank < builder.capture.ranks.size(); ++rank)
        addWholeRank(builder, rank, steps[std::nullopt]);
    std::size_t mostRanks = 0;
    for (const auto& [number, ends] : steps)
        mostRanks = std::max(mostRanks, ends.ranks.size());

    std::vector<GraphStep>& out = builder.graph.steps;
    Nanos previousFinish = 0;
    for (const auto& [number, ends] : steps) {
        if (ends.ranks.size() < mostRanks || ends.starts.empty())
            continue;
        const bool follows = !out.empty() && number && out.back().number == *number - 1;
        const auto [start, from] =
            follows ? std::pair(out.back().finish, previousFinish) : latestOf(builder, ends.starts);
        const auto [finish, until] = latestOf(builder, ends.finishes);
        builder.link({start, finish});
        previousFinish = std::max(from, until);
        GraphStep& step = out.emplace_back(GraphStep{number, start, finish, previousFinish - from});
        step.hostStart = follows ? out[out.size() - 2].hostFinish : latestOnThreads(builder, ends.starts);
        step.hostFinish = latestOnThreads(builder, ends.finishes);
        for (const auto& [stream, lag] : builder.lags[number]) {
            if (lag.total > step.unexplained.total)
                step.unexplained = lag;
        }
    }
    warnOfRanksWithoutSteps(builder, steps);
    if (out.empty())
        throw Error(builder.capture.name + ": it has no timed events, and so no critical path");
}

} // namespace ringfire
