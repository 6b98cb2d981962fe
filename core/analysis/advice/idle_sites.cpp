#include "core/analysis/advice/idle_sites.h"

#include "core/analysis/metrics/gpu_sweep.h"
#include "core/analysis/path/call_roles.h"
#include "core/base/time_range.h"

#include <algorithm>

namespace ringfire {
namespace {

class SiteFinder {
public:
    explicit SiteFinder(const AdviceContext& context)
        : m_context(context)
        , m_capture(context.capture)
        , m_roles(callRolesOf(context.capture))
    {
    }

    void addRank(std::uint32_t rank)
    {
        const TimeRange times = m_context.timesOf(rank);
        const std::vector<SyncCall> calls = syncCallsOf(rank, times);
        const Rank& rows = m_capture.ranks[rank];
        if (const std::optional<EventPlace> first = m_context.workAfterIdleStart(rank)) {
            const GpuTrack& stream = rows.streams[first->track];
            // No sync can have waited yet.
            addGap(rank, stream.launchThreads[0], {times.start, stream.starts[0]}, {});
        }
        sweepGpus(rows, m_context.progress, [&](const GpuStretch& stretch) {
            const GpuTrack& next = rows.streams[stretch.stream];
            const Nanos launched = next.launchTimes[stretch.row];
            const std::uint32_t thread = next.launchThreads[stretch.row];
            if (stretch.state == GpuState::Idle && thread != GpuTrack::kNoThread && launched > stretch.range.start
                && times.contains(launched))
                addGap(rank, thread, {std::max(stretch.range.start, times.start), stretch.range.end}, calls);
        });
    }

    std::vector<IdleSite> finish(std::size_t ranks)
    {
        const auto divisor = static_cast<Nanos>(ranks * m_context.steps.size());
        std::vector<IdleSite> sites;
        for (auto& [key, site] : m_sites) {
            site.blocked /= divisor;
            site.idle /= divisor;
            sites.push_back(site);
        }
        std::ranges::stable_sort(sites, std::greater(),
                                 [](const IdleSite& site) { return std::pair(site.idle, site.blocked); });
        return sites;
    }

private:
    struct SyncCall {
        Nanos end = 0;
        IdleSite* site = nullptr;
    };

    [[nodiscard]] Frame frameAt(NodeId node) const { return m_capture.frames[m_capture.tree.frame(node)]; }

    /// Null unless the call waits for the GPU.
    IdleSite* siteOfCall(NodeId call)
    {
        if (m_roles[toIndex(call)] == CallRole::None)
            return nullptr;
        const auto [known, isNew] = m_sitesByCall.try_emplace(call, nullptr);
        if (const auto block = isNew ? hostBlockAt(m_capture, call, m_roles[toIndex(call)]) : std::nullopt) {
            const SiteKind kind = block->kind == BlockKind::Sync ? SiteKind::Sync : SiteKind::PageableCopy;
            known->second = &m_sites.try_emplace({kind, block->site}, IdleSite{kind, block->site}).first->second;
        }
        return known->second;
    }

    /// By rising end. A copy and the sync after it in one operator count once.
    std::vector<SyncCall> syncCallsOf(std::uint32_t rank, TimeRange times)
    {
        std::vector<SyncCall> calls;
        for (const GraphThread& thread :
             std::ranges::equal_range(m_context.path.graph().threads, rank, {}, &GraphThread::rank)) {
            const Track& track = m_capture.ranks[rank].threads[thread.track];
            const IdleSite* copying = nullptr;
            Nanos coveredUntil = INT64_MIN;
            for (std::size_t row = 0; row < track.nodes.size(); ++row) {
                m_context.progress.throwIfCancelled(row);
                const bool counts = times.contains(track.starts[row]) && track.starts[row] >= coveredUntil;
                IdleSite* site = counts ? siteOfCall(track.nodes[row]) : nullptr;
                if (!site)
                    continue;
                const bool isCopy = m_roles[toIndex(track.nodes[row])] == CallRole::BlockingCopy;
                site->count += isCopy || copying != site ? 1 : 0;
                site->blocked += track.ends[row] - track.starts[row];
                copying = isCopy ? site : nullptr;
                coveredUntil = track.ends[row];
                calls.push_back({track.ends[row], site});
            }
        }
        std::ranges::stable_sort(calls, {}, &SyncCall::end);
        return calls;
    }

    /// The deepest stack that covers most of a gap on a thread. The root if none does.
    [[nodiscard]] NodeId stackCovering(const GraphThread& thread, TimeRange gap) const
    {
        const std::vector<NodeId>& nodes = m_capture.ranks[thread.rank].threads[thread.track].nodes;
        std::map<NodeId, Nanos, std::greater<>> times;
        thread.index.forEachPiece(gap, [&](const ThreadPiece& piece) {
            if (piece.row)
                times[nodes[*piece.row]] += lengthOf(piece.range);
        });
        // A child comes before its parent here, and so has handed its time up by the time the parent is reached.
        for (const auto& [node, time] : times) {
            if (3 * time >= 2 * lengthOf(gap) || node == kRootNode)
                return node;
            times[m_capture.tree.parent(node)] += time;
        }
        return kRootNode;
    }

    [[nodiscard]] NodeId causeOfLongGap(std::uint32_t rank, std::uint32_t launcher, TimeRange gap) const
    {
        const DependencyGraph& graph = m_context.path.graph();
        NodeId node = stackCovering(*graph.threadOf(rank, launcher), gap);
        for (const GraphThread& thread : std::ranges::equal_range(graph.threads, rank, {}, &GraphThread::rank)) {
            if (node == kRootNode && thread.track != launcher)
                node = stackCovering(thread, gap);
        }
        while (m_context.claimed[toIndex(m_capture.tree.parent(node))])
            node = m_capture.tree.parent(node);
        return frameAt(node).name == kStepFrame ? kRootNode : node;
    }

    void addGap(std::uint32_t rank, std::uint32_t launcher, TimeRange gap, const std::vector<SyncCall>& calls)
    {
        const auto after = std::ranges::upper_bound(calls, gap.end, {}, &SyncCall::end);
        IdleSite* sync = after != calls.begin() && after[-1].end >= gap.start ? after[-1].site : nullptr;
        if (lengthOf(gap) >= kLongestLaunchGap) {
            const NodeId node = causeOfLongGap(rank, launcher, gap);
            if (!sync || m_context.claimed[toIndex(node)]) {
                IdleSite& site =
                    m_sites.try_emplace({SiteKind::Gap, node}, IdleSite{SiteKind::Gap, node}).first->second;
                ++site.count;
                site.idle += lengthOf(gap);
                return;
            }
        }
        if (sync)
            sync->idle += lengthOf(gap);
    }

    const AdviceContext& m_context;
    const Capture& m_capture;
    std::vector<CallRole> m_roles;
    std::map<std::pair<SiteKind, NodeId>, IdleSite> m_sites;
    std::map<NodeId, IdleSite*> m_sitesByCall;
};

} // namespace

std::vector<IdleSite> findIdleSites(const AdviceContext& context)
{
    const std::vector<std::uint32_t> ranks = context.gpuRanks();
    if (ranks.empty())
        return {};
    SiteFinder finder(context);
    for (const std::uint32_t rank : ranks)
        finder.addRank(rank);
    return finder.finish(ranks.size());
}

} // namespace ringfire
