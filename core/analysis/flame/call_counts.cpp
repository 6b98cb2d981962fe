#include "core/analysis/flame/call_counts.h"

#include "core/analysis/flame/restack.h"

#include <algorithm>

namespace ringfire {
namespace {

/// Decides which events of one rank pass a filter.
class CallSieve {
public:
    CallSieve(const Rank& rank, std::size_t index, const Filter& filter)
        : m_rank(rank)
        , m_filter(filter)
        , m_times(filter.timesOn(index))
    {
        for (const Step& step : m_rank.steps) {
            if (step.number == filter.step)
                m_steps.push_back(step.range);
        }
        for (const Track& thread : m_rank.threads)
            m_isChosenThread.push_back(thread.label == filter.track);
        m_choosesThread = std::ranges::count(m_isChosenThread, true) > 0;
    }

    [[nodiscard]] bool passes(EventPlace place, TimeRange event) const
    {
        if (!touches(event, m_times))
            return false;
        if (!place.onGpu)
            return isInStep(event) && (!m_choosesThread || m_isChosenThread[place.track]);
        const GpuTrack& stream = m_rank.streams[place.track];
        const Nanos launch = stream.launchTimes[place.row];
        const std::uint32_t thread = stream.launchThreads[place.row];
        const bool isOnTrack = !m_filter.track || stream.label == *m_filter.track
            || (thread != GpuTrack::kNoThread && m_isChosenThread[thread]);
        return isOnTrack && isInStep({launch, launch});
    }

private:
    static bool touches(TimeRange event, TimeRange range)
    {
        return range.contains(event.start) || (event.start < range.start && range.start < event.end);
    }

    [[nodiscard]] bool isInStep(TimeRange event) const
    {
        return !m_filter.step || std::ranges::any_of(m_steps, [&](TimeRange step) { return touches(event, step); });
    }

    const Rank& m_rank;
    const Filter& m_filter;
    TimeRange m_times;
    std::vector<TimeRange> m_steps;
    std::vector<bool> m_isChosenThread;
    bool m_choosesThread = false;
};

std::optional<FrameId> addedFrameNamed(const FrameTable& frames, std::string_view name)
{
    for (std::size_t index = frames.size() - 1; frames.isSynthetic(toId<FrameId>(index)); --index) {
        if (frames[toId<FrameId>(index)].name == name)
            return toId<FrameId>(index);
    }
    return std::nullopt;
}

void visitCalls(const Capture& capture, std::size_t index, const Filter& filter, const Progress& progress,
                auto isWanted, auto visit)
{
    const std::optional<FrameId> wait = addedFrameNamed(capture.frames, kWaitFrame);
    const std::optional<FrameId> transfer = addedFrameNamed(capture.frames, kTransferFrame);
    const WholeRank rank(capture.ranks[index], progress);
    const CallSieve sieve(*rank, index, filter);
    const auto visitTrack = [&](EventPlace place) {
        const Track& track = rank->trackOf(place);
        const auto offer = [&](NodeId node, TimeRange event) {
            if (isWanted(node) && sieve.passes(place, event))
                visit(TimedCall{node, event.end - event.start, *rank, index, place});
        };
        absl::flat_hash_map<NodeId, Nanos> waitStarts;
        for (; place.row < track.nodes.size(); ++place.row) {
            progress.throwIfCancelled(place.row);
            const NodeId node = track.nodes[place.row];
            offer(node, {track.starts[place.row], track.ends[place.row]});
            if (!wait)
                continue;
            const NodeId whole = capture.tree.parent(node);
            if (capture.tree.frame(node) == wait)
                waitStarts[whole] = track.starts[place.row];
            else if (capture.tree.frame(node) == transfer)
                offer(whole, {waitStarts[whole], track.ends[place.row]});
        }
    };
    for (std::uint32_t thread = 0; thread < rank->threads.size(); ++thread)
        visitTrack({false, thread});
    for (std::uint32_t stream = 0; stream < rank->streams.size(); ++stream)
        visitTrack({true, stream});
}

} // namespace

void forEachCall(const Capture& capture, const Filter& filter, const std::vector<std::uint8_t>& wanted,
                 const Progress& progress, const std::function<void(const TimedCall&)>& visit)
{
    const auto isWanted = [&](NodeId node) { return wanted[toIndex(node)] != 0; };
    for (std::size_t index = 0; index < capture.ranks.size(); ++index) {
        if (filter.rank.value_or(index) == index)
            visitCalls(capture, index, filter, progress, isWanted, std::ref(visit));
    }
}

std::vector<Calls> callsByNode(const Capture& capture, const Filter& filter, const Progress& progress)
{
    std::vector<Calls> calls(capture.tree.size());
    const auto add = [&](const NodeCalls& more) {
        calls[toIndex(more.node)].count += more.count;
        calls[toIndex(more.node)].time += more.time;
    };
    const auto count = [&](const TimedCall& call) { add({call.node, 1, call.duration}); };
    const bool allPass = !filter.track && !filter.step && !filter.times;
    for (std::size_t index = 0; index < capture.ranks.size(); ++index) {
        if (filter.rank.value_or(index) != index)
            continue;
        if (const std::optional<RankDigest>& digest = capture.ranks[index].digest; digest && allPass)
            std::ranges::for_each(digest->calls, add);
        else
            visitCalls(capture, index, filter, progress, [](NodeId) { return true; }, count);
    }
    return calls;
}

std::vector<Calls> callsByFrame(const Capture& capture, const Flame& flame, const std::vector<Calls>& byNode)
{
    std::vector<std::uint8_t> isOnAStack(capture.tree.size());
    for (std::size_t stack = 0; stack < flame.stackCount(); ++stack)
        isOnAStack[toIndex(flame.stackNode(stack))] = 1;
    std::vector<Calls> calls(capture.frames.size());
    for (std::size_t node = byNode.size(); node-- > 1;) {
        if (isOnAStack[node] == 0)
            continue;
        isOnAStack[toIndex(capture.tree.parent(toId<NodeId>(node)))] = 1;
        Calls& sum = calls[toIndex(capture.tree.frame(toId<NodeId>(node)))];
        sum.count += byNode[node].count;
        sum.time += byNode[node].time;
    }
    return calls;
}

} // namespace ringfire
