#include "core/analysis/path/gpu_waits.h"

#include <algorithm>

namespace ringfire {
namespace {

/// Work that starts later than this after all else may have waited for another stream.
constexpr Nanos kSuspectLag = 10'000;
/// How soon work starts after the work on another stream that it waited for.
constexpr Nanos kStreamWaitLatency = 20'000;
/// A longer lag before work is not the cost of starting it.
constexpr Nanos kLongestLaunchLag = 50'000;

/// The waits of a stream that no record describes, by the work that came next.
struct StreamWaitCalls {
    bool inCollective = false;
    std::optional<Nanos> latestOther;
};

class StreamLinker : public RankLinker {
public:
    StreamLinker(GraphBuilder& builder, std::uint32_t rank, const std::vector<StreamOrder>& streams)
        : RankLinker(builder, rank, streams)
    {
        for (const Edge& edge : m_rank.edges) {
            if (edge.kind == EdgeKind::StreamWait)
                m_recordedWaits[edge.to].push_back(awaitedEndOf(edge.from, edge.inferred));
        }
        if (!m_rank.recordsWaits && streams.size() > 1)
            findWaitCalls();
    }

    void linkStream(std::uint32_t track)
    {
        const GpuTrack& stream = m_rank.streams[track];
        for (EventPlace work{true, track, 0}; work.row < m_streams[track].size(); ++work.row) {
            linkStart(work);
            if (stream.works[work.row] == GpuWork::Communication)
                continue;
            const Nanos duration = endOf(work) - startOf(work);
            m_builder.link({m_builder.graph.startOf(m_rankIndex, work), m_builder.graph.endOf(m_rankIndex, work),
                            duration, static_cast<std::uint32_t>(toIndex(stream.nodes[work.row])),
                            Dependency::Kind::Work});
        }
    }

private:
    [[nodiscard]] bool communicates(EventPlace work) const
    {
        return m_rank.streams[work.track].works[work.row] == GpuWork::Communication;
    }
    [[nodiscard]] bool isInCudaGraph(EventPlace work) const
    {
        const std::optional<EventPlace> call = m_rank.launchOf(work);
        return call && m_builder.roleOf(m_rank.threads[call->track].nodes[call->row]) == CallRole::GraphLaunch;
    }

    [[nodiscard]] std::optional<EventPlace> firstWorkLaunchedFrom(Nanos time) const
    {
        std::optional<EventPlace> first;
        for (std::uint32_t track = 0; track < m_streams.size(); ++track) {
            const std::uint32_t row = m_streams[track].launchedBefore(time);
            if (row < m_streams[track].size()
                && (!first || m_streams[track].launchedAt(row) < m_streams[first->track].launchedAt(first->row)))
                first = {true, track, row};
        }
        return first;
    }

    void findWaitCalls()
    {
        for (const Track& thread : m_rank.threads) {
            for (std::size_t row = 0; row < thread.nodes.size(); ++row) {
                m_builder.progress.throwIfCancelled(row);
                const CallRole role = m_builder.roleOf(thread.nodes[row]);
                if (role != CallRole::StreamWait && role != CallRole::CollectiveStreamWait)
                    continue;
                const std::optional<EventPlace> work = firstWorkLaunchedFrom(thread.starts[row]);
                if (!work)
                    continue;
                StreamWaitCalls& calls = m_waitCalls[*work];
                if (role == CallRole::CollectiveStreamWait && communicates(*work))
                    calls.inCollective = true;
                else
                    calls.latestOther = std::max(calls.latestOther.value_or(INT64_MIN), thread.starts[row]);
            }
        }
    }

    /// On each other stream of the GPU, the last work launched before `launchedBefore` that had ended when this
    /// started.
    void addCandidates(EventPlace work, Nanos launchedBefore, auto isWanted)
    {
        for (std::uint32_t track = 0; track < m_streams.size(); ++track) {
            if (track == work.track || m_rank.streams[track].gpu() != m_rank.streams[work.track].gpu())
                continue;
            const StreamOrder& other = m_streams[track];
            std::uint32_t done =
                std::min(other.launchedBefore(launchedBefore), other.endedBy(startOf(work) + kTimeRounding));
            while (done > 0 && other.startOf(done - 1) >= startOf(work))
                --done;
            const EventPlace candidate{true, track, done - 1};
            if (done > 0 && isWanted(candidate))
                m_awaited.push_back(awaitedEndOf(candidate, true));
        }
    }

    void addStreamWaits(EventPlace work)
    {
        const Nanos justAfterLaunch = m_streams[work.track].launchedAt(work.row) + 1;
        if (const auto recorded = m_recordedWaits.find(work); recorded != m_recordedWaits.end())
            m_awaited.insert(m_awaited.end(), recorded->second.begin(), recorded->second.end());
        const bool isLate = m_awaited.empty() || startOf(work) - lastAwaited().time > kSuspectLag;
        if (isLate && (!m_rank.recordsWaits || isInCudaGraph(work))) {
            addCandidates(work, justAfterLaunch,
                          [&](EventPlace candidate) { return startOf(work) - endOf(candidate) <= kStreamWaitLatency; });
        }
        // These held nothing up, but they cap what a change gains.
        const auto calls = m_waitCalls.find(work);
        if (calls == m_waitCalls.end())
            return;
        if (calls->second.inCollective)
            addCandidates(work, justAfterLaunch, [&](EventPlace candidate) { return !communicates(candidate); });
        if (const std::optional<Nanos> called = calls->second.latestOther)
            addCandidates(work, *called, [](EventPlace) { return true; });
    }

    [[nodiscard]] const Awaited& lastAwaited() const
    {
        return *std::ranges::max_element(m_awaited, {}, &Awaited::time);
    }

    /// A kernel that fills the GPU leaves no room for another stream's until its last blocks are running.
    void addKernelInTheWay(EventPlace work)
    {
        constexpr Nanos kLastWaveParts = 10;
        const Nanos start = startOf(work);
        std::optional<EventPlace> soonest;
        for (std::uint32_t track = 0; track < m_streams.size(); ++track) {
            const StreamOrder& other = m_streams[track];
            const EventPlace running{true, track, other.endedBy(start)};
            if (track == work.track || m_rank.streams[track].gpu() != m_rank.streams[work.track].gpu()
                || running.row == other.size() || m_rank.streams[track].works[running.row] != GpuWork::Compute)
                continue;
            const Nanos behind = start - other.startOf(running.row);
            const Nanos ahead = other.endOf(running.row) - start;
            const bool isInLastWave =
                behind > kLongestLaunchLag && ahead <= std::max(kLongestLaunchLag, behind / kLastWaveParts);
            if (isInLastWave && (!soonest || other.endOf(running.row) < endOf(*soonest)))
                soonest = running;
        }
        if (soonest)
            m_awaited.push_back(awaitedEndOf(*soonest, true));
    }

    [[nodiscard]] bool isFirstOnItsGpu(EventPlace work) const
    {
        return work.row == 0 && std::ranges::none_of(m_rank.streams, [&](const GpuTrack& stream) {
                   return stream.gpu() == m_rank.streams[work.track].gpu() && !stream.starts.empty()
                       && stream.starts.front() < startOf(work);
               });
    }

    /// What a long lag was, if there is any sign. The profiler can miss most nodes of a CUDA graph.
    [[nodiscard]] std::optional<Dependency::Kind> causeOfLongLag(EventPlace work, const Awaited& last) const
    {
        const bool followsOnStream =
            m_builder.graph[last.point].kind == Point::Kind::WorkEnd && m_builder.graph[last.point].track == work.track;
        if (isFirstOnItsGpu(work)
            || (m_streams[work.track].launchedAt(work.row) == INT64_MIN && !m_rank.threads.empty()))
            return Dependency::Kind::EarlierWork;
        if (isInCudaGraph(work) || (followsOnStream && isInCudaGraph({true, work.track, work.row - 1})))
            return Dependency::Kind::UnrecordedWork;
        return std::nullopt;
    }

    void noteUnexplained(EventPlace work, Nanos lag)
    {
        const Nanos launched = m_streams[work.track].launchedAt(work.row);
        UnexplainedLag& lags = m_builder.lags[m_rank.stepAt(launched)][{m_rankIndex, work.track}];
        lags.total += lag;
        if (lag > lags.longest)
            lags = {lags.total, lag, m_builder.graph.startOf(m_rankIndex, work)};
    }

    void linkStart(EventPlace work)
    {
        m_awaited.clear();
        const Nanos start = startOf(work);
        const PointId point = m_builder.graph.startOf(m_rankIndex, work);
        const EventPlace previous{true, work.track, work.row - 1};
        if (work.row > 0)
            m_awaited.push_back(awaitedEndOf(previous, false));
        std::optional<PointId> duringCall;
        if (const auto call = m_rank.launchOf(work); call && (work.row == 0 || call != m_rank.launchOf(previous))) {
            const Track& thread = m_rank.threads[call->track];
            const bool beganInCall = start < thread.ends[call->row];
            const Nanos launched = beganInCall ? thread.starts[call->row] : thread.ends[call->row];
            m_awaited.push_back(
                {m_builder.pointOn(*m_builder.graph.threadOf(m_rankIndex, call->track), launched), launched});
            if (beganInCall)
                duringCall = m_awaited.back().point;
        }
        addStreamWaits(work);
        if (m_awaited.empty())
            return;

        const auto lagIsLong = [&] {
            return start - lastAwaited().time > kLongestLaunchLag && lastAwaited().point != duringCall;
        };
        if (lagIsLong())
            addKernelInTheWay(work);
        const Awaited& last = lastAwaited();
        const bool isLong = lagIsLong();
        const std::optional<Dependency::Kind> cause = isLong ? causeOfLongLag(work, last) : Dependency::Kind::Lag;
        // Work from before the recording ends when it does, however early the launch.
        const bool isPinned = isLong && isFirstOnItsGpu(work);
        if (isPinned)
            m_builder.pin(point);
        if (!cause)
            noteUnexplained(work, start - last.time - kShortLag);
        for (const Awaited& awaited : m_awaited) {
            const bool keepsLag = &awaited == &last && cause && !isPinned;
            const Nanos lag = std::max<Nanos>(0, start - awaited.time);
            m_builder.link({awaited.point, point, keepsLag ? lag : std::min(lag, kShortLag), 0,
                            keepsLag ? *cause : Dependency::Kind::Lag, awaited.inferred});
        }
    }

    std::map<EventPlace, std::vector<Awaited>> m_recordedWaits;
    std::map<EventPlace, StreamWaitCalls> m_waitCalls;
    std::vector<Awaited> m_awaited; ///< by the work at hand
};

} // namespace

void addGpuWork(GraphBuilder& builder, std::uint32_t rank)
{
    const Rank& rows = builder.capture.ranks[rank];
    if (!hasTimedWork(rows) || rows.streams.empty())
        return;
    const std::vector<StreamOrder> streams(rows.streams.begin(), rows.streams.end());
    for (std::uint32_t track = 0; track < streams.size(); ++track) {
        builder.graph.firstOfStream[rank].push_back(toId<PointId>(builder.graph.points.size()));
        for (std::uint32_t row = 0; row < streams[track].size(); ++row) {
            builder.add({streams[track].startOf(row), rank, track, row, Point::Kind::WorkStart, true});
            builder.add({streams[track].endOf(row), rank, track, row, Point::Kind::WorkEnd, true});
        }
    }
    StreamLinker linker(builder, rank, streams);
    for (std::uint32_t track = 0; track < streams.size(); ++track)
        linker.linkStream(track);
    addGpuWaits(builder, rank, streams);
}

} // namespace ringfire
