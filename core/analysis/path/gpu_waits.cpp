#include "core/analysis/path/gpu_waits.h"

#include "core/base/spread.h"
#include "core/base/time_range.h"

#include <algorithm>

namespace ringfire {
namespace {

class GpuWaitFinder : public RankLinker {
public:
    using RankLinker::RankLinker;

    void addRecordedSyncs()
    {
        for (const Edge& edge : m_rank.edges) {
            if (edge.kind == EdgeKind::HostWait && endOf(edge.from) <= rangeOf(edge.to).end + kTimeRounding)
                addWait(edge.to, {awaitedEndOf(edge.from, edge.inferred)});
        }
    }

    void inferSyncs(const GraphThread& thread)
    {
        const Track& track = m_rank.threads[thread.track];
        const std::vector<std::uint32_t> streamsByCall = streamsLaunchedBy(thread.track);
        std::uint32_t latestStream = kNoStream;
        for (std::uint32_t row = 0; row < track.nodes.size(); ++row) {
            m_builder.progress.throwIfCancelled(row);
            const CallRole role = m_builder.roleOf(track.nodes[row]);
            const EventPlace call{false, thread.track, row};
            if (role == CallRole::DeviceSync)
                addWait(call, drainedStreams(rangeOf(call), std::nullopt));
            else if (role == CallRole::StreamSync)
                addWait(call, awaitedByStreamSync(rangeOf(call), latestStream));
            if (streamsByCall[row] != kNoStream)
                latestStream = streamsByCall[row];
        }
    }

    /// An upload from pageable memory can return before it has ended, but not before it has started.
    void addBlockingCopies()
    {
        forEachLaunch([&](EventPlace work, EventPlace call) {
            if (m_builder.roleOf(m_rank.trackOf(call).nodes[call.row]) != CallRole::BlockingCopy)
                return;
            const Nanos start = startOf(work);
            if (endOf(work) <= rangeOf(call).end + kTimeRounding && start < rangeOf(call).end)
                addWait(call, {awaitedEndOf(work, false)});
            else if (start < rangeOf(call).end)
                addWait(call, {{m_builder.graph.startOf(m_rankIndex, work), start}});
        });
    }

    void addFullQueues()
    {
        // The driver's queue holds about a thousand works.
        constexpr std::uint32_t kFullQueue = 900;
        if (std::ranges::none_of(m_streams, [&](const StreamOrder& stream) { return stream.size() > kFullQueue; }))
            return;
        std::vector<Nanos> durations;
        forEachLaunch([&](EventPlace, EventPlace call) { durations.push_back(lengthOf(rangeOf(call))); });
        const Nanos median = medianOf(std::move(durations));
        forEachLaunch([&](EventPlace work, EventPlace call) {
            const TimeRange range = rangeOf(call);
            const StreamOrder& stream = m_streams[work.track];
            if (lengthOf(range) <= 2 * median || work.row < stream.endedBy(range.start) + kFullQueue)
                return;
            const std::uint32_t ended = std::min(stream.endedBy(range.end), work.row);
            const bool isBlockingCopy =
                m_builder.roleOf(m_rank.trackOf(call).nodes[call.row]) == CallRole::BlockingCopy;
            if (ended > 0 && !isBlockingCopy)
                addWait(call, {awaitedEndOf({true, work.track, ended - 1}, true)}, median);
        });
    }

private:
    static constexpr std::uint32_t kNoStream = UINT32_MAX;

    [[nodiscard]] TimeRange rangeOf(EventPlace call) const
    {
        return {m_rank.threads[call.track].starts[call.row], m_rank.threads[call.track].ends[call.row]};
    }

    /// Visits each launch with the first work that it gave to a stream.
    void forEachLaunch(auto visit) const
    {
        for (std::uint32_t track = 0; track < m_streams.size(); ++track) {
            std::optional<EventPlace> previous;
            for (EventPlace work{true, track, 0}; work.row < m_streams[track].size(); ++work.row) {
                m_builder.progress.throwIfCancelled(work.row);
                const std::optional<EventPlace> call = m_rank.launchOf(work);
                if (call && call != previous)
                    visit(work, *call);
                previous = call;
            }
        }
    }

    /// By row of the thread. A graph counts for the stream of its last work.
    [[nodiscard]] std::vector<std::uint32_t> streamsLaunchedBy(std::uint32_t thread) const
    {
        std::vector<std::uint32_t> streams(m_rank.threads[thread].nodes.size(), kNoStream);
        const auto lastEnd = [&](std::uint32_t stream, EventPlace call) {
            const std::uint32_t launched = m_streams[stream].launchedBefore(rangeOf(call).start + 1);
            return launched == 0 ? INT64_MIN : m_streams[stream].endOf(launched - 1);
        };
        forEachLaunch([&](EventPlace work, EventPlace call) {
            if (call.track != thread)
                return;
            std::uint32_t& stream = streams[call.row];
            if (stream == kNoStream || lastEnd(work.track, call) > lastEnd(stream, call))
                stream = work.track;
        });
        return streams;
    }

    /// The last work of each stream that had finished all it was given before the call by the call's return.
    [[nodiscard]] std::vector<Awaited> drainedStreams(TimeRange call, std::optional<std::uint32_t> only) const
    {
        std::vector<Awaited> awaited;
        for (std::uint32_t track = 0; track < m_streams.size(); ++track) {
            const std::uint32_t launched =
                only.value_or(track) == track ? m_streams[track].launchedBefore(call.start) : 0;
            if (launched > 0 && m_streams[track].endOf(launched - 1) <= call.end + kTimeRounding)
                awaited.push_back(awaitedEndOf({true, track, launched - 1}, true));
        }
        return awaited;
    }

    /// The call names neither its stream nor its event.
    [[nodiscard]] std::vector<Awaited> awaitedByStreamSync(TimeRange call, std::uint32_t latestStream) const
    {
        std::vector<Awaited> awaited = drainedStreams(call, latestStream);
        std::optional<EventPlace> last;
        for (std::uint32_t track = 0; track < m_streams.size(); ++track) {
            const std::uint32_t done =
                std::min(m_streams[track].launchedBefore(call.start), m_streams[track].endedBy(call.end));
            if (done > 0 && m_streams[track].endOf(done - 1) > (last ? endOf(*last) : call.start))
                last = {true, track, done - 1};
        }
        if (last)
            awaited.push_back(awaitedEndOf(*last, true));
        return awaited;
    }

    /// A full queue has a `cost`.
    void addWait(EventPlace call, std::vector<Awaited> awaited, std::optional<Nanos> cost = {})
    {
        const GraphThread* thread = m_builder.graph.threadOf(m_rankIndex, call.track);
        if (!thread || awaited.empty())
            return;
        const auto kind = cost ? Dependency::Kind::OtherWait : Dependency::Kind::GpuWait;
        const NodeId node = m_rank.threads[call.track].nodes[call.row];
        m_builder.addWait(*thread, {rangeOf(call), std::move(awaited), kind, node, cost});
    }
};

} // namespace

void addGpuWaits(GraphBuilder& builder, std::uint32_t rank, const std::vector<StreamOrder>& streams)
{
    GpuWaitFinder finder(builder, rank, streams);
    finder.addRecordedSyncs();
    for (const GraphThread& thread : std::ranges::equal_range(builder.graph.threads, rank, {}, &GraphThread::rank)) {
        if (!builder.capture.ranks[rank].recordsWaits)
            finder.inferSyncs(thread);
    }
    finder.addBlockingCopies();
    finder.addFullQueues();
}

} // namespace ringfire
