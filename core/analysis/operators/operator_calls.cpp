#include "core/analysis/operators/operator_calls.h"

#include "core/base/text.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::uint32_t kNoOperatorRow = UINT32_MAX;

/// For each row of a thread, that of the innermost operator that is open at its start.
std::vector<std::uint32_t> enclosingOperatorRows(const Track& thread, const StackOwners& owners,
                                                 const Progress& progress)
{
    std::vector<std::uint32_t> rows(thread.nodes.size());
    std::vector<std::uint32_t> open;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        progress.throwIfCancelled(row);
        while (!open.empty() && thread.ends[open.back()] <= thread.starts[row])
            open.pop_back();
        rows[row] = open.empty() ? kNoOperatorRow : open.back();
        if (owners.operators[toIndex(thread.nodes[row])] == thread.nodes[row])
            open.push_back(row);
    }
    return rows;
}

class OperatorCallFinder {
public:
    OperatorCallFinder(const Capture& capture, const StackOwners& owners, const Rank& rank, const Progress& progress)
        : m_capture(capture)
        , m_owners(owners)
        , m_rank(rank)
        , m_progress(progress)
        , m_enclosing(rank.threads.size())
    {
    }

    OperatorCalls find()
    {
        std::vector<std::uint32_t> callOfWork;
        for (std::uint32_t stream = 0; stream < m_rank.streams.size(); ++stream) {
            for (std::uint32_t row = 0; row < m_rank.streams[stream].nodes.size(); ++row) {
                m_progress.throwIfCancelled(row);
                callOfWork.push_back(callOf({true, stream, row}));
                ++m_calls[callOfWork.back()].workCount;
            }
        }
        std::uint32_t placed = 0;
        for (OperatorCall& call : m_calls) {
            call.firstWork = placed;
            placed += std::exchange(call.workCount, 0);
        }
        std::vector<EventPlace> work(placed);
        auto next = callOfWork.begin();
        for (std::uint32_t stream = 0; stream < m_rank.streams.size(); ++stream) {
            for (std::uint32_t row = 0; row < m_rank.streams[stream].nodes.size(); ++row) {
                OperatorCall& call = m_calls[*next++];
                work[call.firstWork + call.workCount++] = {true, stream, row};
            }
        }
        return {std::move(m_calls), std::move(work)};
    }

private:
    std::uint32_t add(const OperatorCall& call)
    {
        m_calls.push_back(call);
        return static_cast<std::uint32_t>(m_calls.size() - 1);
    }

    std::uint32_t callOf(EventPlace work)
    {
        const NodeId node = m_owners.operators[toIndex(m_rank.trackOf(work).nodes[work.row])];
        if (node == kRootNode)
            return add({});
        const bool hasOwnShapes = m_rank.argsOf(work).shapes != kNoText;
        const ArgsId ownArgs = hasOwnShapes ? m_rank.trackOf(work).argsAt(work.row) : kNoArgs;
        const std::optional<EventPlace> event = eventOfOperator(work, node);
        if (!event)
            return replayedCallOf(work, node, ownArgs);
        const auto [entry, added] = m_callsOfEvents.try_emplace({event->track, event->row});
        if (added)
            entry->second = add({node, hasOwnShapes ? ownArgs : m_rank.trackOf(*event).argsAt(event->row)});
        return entry->second;
    }

    std::optional<EventPlace> eventOfOperator(EventPlace work, NodeId node)
    {
        const std::optional<EventPlace> launch = m_rank.launchOf(work);
        if (!launch || m_owners.isInGraph[toIndex(node)])
            return std::nullopt;
        const Track& thread = m_rank.threads[launch->track];
        std::vector<std::uint32_t>& enclosing = m_enclosing[launch->track];
        if (enclosing.empty())
            enclosing = enclosingOperatorRows(thread, m_owners, m_progress);
        const std::uint32_t row = enclosing[launch->row];
        if (row == kNoOperatorRow || m_capture.tree.frame(thread.nodes[row]) != m_capture.tree.frame(node))
            return std::nullopt;
        return EventPlace{false, launch->track, row};
    }

    /// Only the kernel tells whether it starts a call.
    std::uint32_t replayedCallOf(EventPlace work, NodeId node, ArgsId args)
    {
        const EventPlace launch = m_rank.launchOf(work).value_or(EventPlace());
        const auto [latest, added] = m_replayedCalls.try_emplace({launch.track, launch.row, node});
        if (added || !m_rank.argsOf(work).continuesOperator)
            latest->second = add({node, args, true});
        return latest->second;
    }

    const Capture& m_capture;
    const StackOwners& m_owners;
    const Rank& m_rank;
    const Progress& m_progress;
    std::vector<std::vector<std::uint32_t>> m_enclosing; ///< by thread, once it is needed
    absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> m_callsOfEvents;
    /// The latest of each operator in each launch.
    absl::flat_hash_map<std::tuple<std::uint32_t, std::uint32_t, NodeId>, std::uint32_t> m_replayedCalls;
    std::vector<OperatorCall> m_calls;
};

} // namespace

StackOwners::StackOwners(const Capture& capture, const Progress& progress)
    : operators(capture.tree.size(), kRootNode)
    , isInGraph(capture.tree.size())
{
    for (std::size_t node = 1; node < capture.tree.size(); ++node) {
        progress.throwIfCancelled(node);
        const Frame frame = capture.frames[capture.tree.frame(toId<NodeId>(node))];
        const std::size_t parent = toIndex(capture.tree.parent(toId<NodeId>(node)));
        const bool launchesGraph = frame.kind == FrameKind::Runtime && contains(frame.name, "GraphLaunch");
        isInGraph[node] = launchesGraph || isInGraph[parent];
        // The profiler's record of a collective is no operator that anyone calls.
        const bool onlyRecordsCollective = frame.name == "record_param_comms"
            && collectiveWordOf(capture.frames[capture.tree.frame(operators[parent])]);
        if (!launchesGraph)
            operators[node] = isOperator(frame.kind) && !onlyRecordsCollective ? toId<NodeId>(node) : operators[parent];
    }
}

OperatorCalls operatorCallsOf(const Capture& capture, const StackOwners& owners, std::size_t rank, const Filter& filter,
                              const Progress& progress)
{
    const Rank& events = capture.ranks[rank];
    if (events.digest)
        throw Error(events.label() + ": its events are not in memory, so its operators cannot be listed");
    OperatorCalls found = OperatorCallFinder(capture, owners, events, progress).find();
    if (!filter.step && !filter.times && !filter.track)
        return found;
    std::vector<Step> steps = events.steps;
    std::erase_if(steps, [&](const Step& step) { return step.number != filter.step; });
    const auto startOf = [&](EventPlace work) { return events.trackOf(work).starts[work.row]; };
    std::erase_if(found.calls, [&](const OperatorCall& call) {
        const EventPlace first = std::ranges::min(found.workOf(call), {}, startOf);
        const GpuTrack& stream = events.streams[first.track];
        const std::optional<EventPlace> launch = events.launchOf(first);
        const auto launchedIt = [&](const Step& step) { return step.range.contains(stream.launchTimes[first.row]); };
        const bool isOnTrack = !filter.track || stream.label == *filter.track
            || (launch && events.trackOf(*launch).label == *filter.track);
        return !isOnTrack || !filter.timesOn(rank).contains(startOf(first))
            || (filter.step && std::ranges::none_of(steps, launchedIt));
    });
    return found;
}

} // namespace ringfire
