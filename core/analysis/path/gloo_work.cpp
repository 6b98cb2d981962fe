#include "core/analysis/path/gloo_work.h"

#include "core/analysis/metrics/held_time.h"
#include "core/base/time_range.h"

#include <algorithm>

namespace ringfire {
namespace {

const GraphThread* callerOf(const GraphBuilder& builder, CallId id)
{
    const std::optional<EventPlace> call = callOf(builder.capture, id).call;
    return call ? builder.graph.threadOf(id.rank, call->track) : mainThreadOf(builder, id.rank);
}

std::optional<Frame> frameOfPiece(const GraphBuilder& builder, const GraphThread& thread, const ThreadPiece& piece)
{
    if (!piece.row)
        return std::nullopt;
    const NodeId node = builder.capture.ranks[thread.rank].threads[thread.track].nodes[*piece.row];
    return builder.capture.frames[builder.capture.tree.frame(node)];
}

/// The pause of a thread that ended because some work had, at `time`.
std::optional<TimeRange> pauseEndedBy(const GraphBuilder& builder, const GraphThread& thread, Nanos time)
{
    constexpr Nanos kLongestWakeUp = 5'000'000;
    const ThreadPiece piece = thread.index.pieceAt(time - 1);
    if (piece.range.start == INT64_MIN || piece.range.end == INT64_MAX)
        return std::nullopt;
    const std::optional<Frame> frame = frameOfPiece(builder, thread, piece);
    if (frame && waitsByName(*frame))
        return piece.range;
    const bool isPause = lengthOf(piece.range) > kShortestPause && (!frame || mayBeWaiting(*frame));
    const bool endsSoon = piece.range.end - time <= std::max(kLongestWakeUp, lengthOf(piece.range) / 4);
    return isPause && endsSoon ? std::optional(piece.range) : std::nullopt;
}

/// The next start of an optimizer's step, or end of a step. The result of a collective is needed by then.
std::optional<Nanos> nextUseAfter(const GraphBuilder& builder, const GraphThread& thread, Nanos time)
{
    const Rank& rank = builder.capture.ranks[thread.rank];
    const auto step = std::ranges::lower_bound(rank.steps, time, {}, [](const Step& one) { return one.range.end; });
    const std::optional<Nanos> stepEnd = step == rank.steps.end() ? std::nullopt : std::optional(step->range.end);
    const Track& track = rank.threads[thread.track];
    // So far ahead, a wait would cap nothing.
    constexpr std::size_t kFarthestLook = 20'000;
    const std::size_t first = std::ranges::lower_bound(track.starts, time) - track.starts.begin();
    for (std::size_t row = first; row < std::min(first + kFarthestLook, track.starts.size()); ++row) {
        if (track.starts[row] >= stepEnd.value_or(INT64_MAX))
            break;
        if (builder.roleOf(track.nodes[row]) == CallRole::OptimizerStep)
            return track.starts[row];
    }
    return stepEnd;
}

} // namespace

std::map<EventPlace, WorkPoints> addGlooWork(GraphBuilder& builder, std::uint32_t rank)
{
    const Rank& rows = builder.capture.ranks[rank];
    std::map<EventPlace, const Collective*> calls;
    for (const Collective& call : rows.collectives.calls) {
        if (call.work && !call.work->onGpu)
            calls.try_emplace(*call.work, &call);
    }
    std::map<EventPlace, WorkPoints> works;
    std::map<std::uint32_t, PointId> latestEnds; // by worker
    for (const auto& [place, call] : calls) {
        const Nanos start = rows.threads[place.track].starts[place.row];
        const Nanos end = rows.threads[place.track].ends[place.row];
        const WorkPoints work{builder.add({start, rank, place.track, place.row, Point::Kind::WorkStart}),
                              builder.add({end, rank, place.track, place.row, Point::Kind::WorkEnd})};
        works[place] = work;

        std::vector<PointId> before;
        if (const GraphThread* caller = call->call ? builder.graph.threadOf(rank, call->call->track) : nullptr) {
            const Nanos called = rows.threads[caller->track].starts[call->call->row];
            before.push_back(builder.pointOn(*caller, staysOpenOnCaller(*call) ? start : std::min(called, start)));
        }
        if (!staysOpenOnCaller(*call)) {
            const auto previous = latestEnds.find(place.track);
            if (previous != latestEnds.end() && builder.graph[previous->second].time <= start)
                before.push_back(previous->second);
            latestEnds[place.track] = work.end;
        }
        const auto timeOf = [&](PointId point) { return builder.graph[point].time; };
        for (const PointId point : before) {
            const Nanos lag = start - timeOf(point);
            const bool isLast = point == std::ranges::max(before, {}, timeOf);
            builder.link({point, work.start, isLast ? lag : std::min(lag, kShortLag), 0, Dependency::Kind::Lag});
        }
    }
    return works;
}

Nanos waitStartOfOpenCall(const GraphBuilder& builder, CallId id)
{
    const TimeRange run = callOf(builder.capture, id).run;
    const GraphThread* caller = callerOf(builder, id);
    if (!caller)
        return run.end;
    const ThreadPiece piece = caller->index.pieceAt(run.end - 1);
    const std::optional<Frame> frame = frameOfPiece(builder, *caller, piece);
    return !frame || mayBeWaiting(*frame) ? std::max(run.start, piece.range.start) : run.end;
}

void addGlooWait(GraphBuilder& builder, CallId id, PointId end, Nanos done)
{
    const Collective& call = callOf(builder.capture, id);
    const GraphThread* caller = callerOf(builder, id);
    if (!caller)
        return;
    if (staysOpenOnCaller(call)) {
        builder.addWait(*caller, {{waitStartOfOpenCall(builder, id), call.run.end}, {{end, done}}});
        return;
    }
    // The worker's event can end well after the caller has woken.
    for (const Nanos time : {done, call.run.end}) {
        const std::optional<TimeRange> pause = pauseEndedBy(builder, *caller, time);
        if (pause && pause->start >= call.called) {
            builder.addWait(*caller, {*pause, {{end, done, true}}});
            return;
        }
    }
    const GraphThread* main = mainThreadOf(builder, id.rank);
    if (const std::optional<Nanos> use = nextUseAfter(builder, *main, done))
        builder.addWait(*main, {{*use, *use}, {{end, done, true}}});
}

} // namespace ringfire
