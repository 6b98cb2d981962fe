#include "core/analysis/collectives/excess_frames.h"

#include "core/analysis/metrics/self_time.h"
#include "core/analysis/metrics/sparse_weights.h"
#include "core/base/spread.h"

#include <list>
#include <map>

namespace ringfire {
namespace {

/// The self time of each node on the way to some calls of one rank, each from the one that last joined it with the
/// others, or else throughout the recording. `events` is that rank with its tracks whole.
std::vector<Sample> timeBefore(const MatchedRanks& job, const Rank& events, const std::vector<CallId>& calls,
                               bool onGpu, bool throughout, SparseWeights& weights, const Progress& progress)
{
    std::map<std::uint32_t, std::vector<TimeRange>> windows;
    for (const CallId id : calls) {
        const Collective& call = callOf(job.capture, id);
        Nanos from = job.beginnings[id.rank];
        for (CallId before = id; before.index > 0;) {
            --before.index;
            if (const Match* match = job.matching.matchOf(before); match && match->transfer) {
                const Collective& joined = callOf(job.capture, before);
                from = onGpu ? joined.run.start : joined.called;
                // The thread's wait for that call is no work on the way to this one.
                if (!onGpu && job.matching.held[before.rank][before.index] > 0 && joined.run.end <= call.called
                    && joined.work && !joined.work->onGpu)
                    from = joined.run.end;
                break;
            }
        }
        const TimeRange way{from, onGpu ? call.run.start : call.called};
        if (onGpu || call.call)
            windows[onGpu ? 0 : call.call->track].push_back(throughout ? TimeRange{job.beginnings[id.rank], INT64_MAX}
                                                                       : way);
    }
    for (auto& [thread, ranges] : windows) {
        ranges = unionOf(std::move(ranges));
        if (!onGpu)
            weights.addSelfTime(events.threads[thread], ranges, progress);
        for (std::size_t stream = 0; onGpu && stream < events.streams.size(); ++stream)
            weights.addSelfTime(events.streams[stream], ranges, progress);
    }
    for (const Collective& call : job.capture.ranks[calls[0].rank].collectives.calls)
        weights.drop(call.node);
    return weights.take();
}

/// Sets one straggler's frames beside those of its peers.
class FrameInquiry {
public:
    FrameInquiry(const MatchedRanks& job, Straggler& straggler, const std::vector<CallId>& lateCalls)
        : m_job(job)
        , m_straggler(straggler)
        , m_lateCalls(lateCalls)
        , m_isStage(
              std::ranges::any_of(lateCalls, [&](CallId id) { return callOf(job.capture, id).role != PeerRole::None; }))
    {
    }

    /// The calls that met the late ones, on the lowest few of the other ranks.
    [[nodiscard]] std::map<std::uint32_t, std::vector<CallId>> peerCalls() const
    {
        constexpr std::size_t kMostPeers = 15;
        std::map<std::uint32_t, std::vector<CallId>> peers;
        for (const CallId late : m_lateCalls) {
            const std::vector<CallId>& calls = m_job.matching.matchOf(late)->calls;
            for (std::size_t i = 0; i < std::min(calls.size(), kMostPeers + 1); ++i) {
                if (calls[i].rank != late.rank)
                    peers[calls[i].rank].push_back(calls[i]);
            }
        }
        while (peers.size() > kMostPeers)
            peers.erase(std::prev(peers.end()));
        return peers;
    }

    void addOwn(const Rank& events, SparseWeights& weights, const Progress& progress)
    {
        for (const Sample& own :
             timeBefore(m_job, events, m_lateCalls, m_straggler.onGpu, m_isStage, weights, progress)) {
            Suspect& suspect = m_frames[m_job.capture.tree.frame(own.node)];
            suspect.frame.own += own.weight;
            if (own.weight > suspect.heaviestStack) {
                suspect.heaviestStack = own.weight;
                suspect.frame.node = own.node;
            }
        }
        std::erase_if(m_frames, [&](const auto& entry) { return !matters(entry.second.frame.own); });
    }

    /// Peers that share only some of its groups have less to show, so each is scaled to as many calls.
    void addPeer(const Rank& events, const std::vector<CallId>& calls, SparseWeights& weights, const Progress& progress)
    {
        const double scale =
            m_isStage ? 1 : static_cast<double>(m_lateCalls.size()) / static_cast<double>(calls.size());
        for (auto& [id, suspect] : m_frames)
            suspect.peers.push_back(0);
        for (const Sample& theirs : timeBefore(m_job, events, calls, m_straggler.onGpu, m_isStage, weights, progress)) {
            if (const auto suspect = m_frames.find(m_job.capture.tree.frame(theirs.node)); suspect != m_frames.end())
                suspect->second.peers.back() += static_cast<Nanos>(static_cast<double>(theirs.weight) * scale);
        }
    }

    /// True if the CPU is to be looked at next: its kernels may have been queued behind nothing but collectives.
    bool conclude()
    {
        constexpr std::size_t kMostFrames = 5;
        std::vector<ExcessFrame>& excess = m_straggler.meanwhile;
        for (auto& [id, suspect] : std::exchange(m_frames, {})) {
            suspect.frame.others = medianOf(std::move(suspect.peers));
            if (matters(suspect.frame.own - suspect.frame.others))
                excess.push_back(suspect.frame);
        }
        std::ranges::stable_sort(excess, std::greater(),
                                 [](const ExcessFrame& frame) { return frame.own - frame.others; });
        excess.resize(std::min(excess.size(), kMostFrames));
        if (!excess.empty() || !m_straggler.onGpu)
            return false;
        m_straggler.onGpu = false;
        return true;
    }

    [[nodiscard]] std::uint32_t rank() const { return m_straggler.rank; }

private:
    struct Suspect {
        ExcessFrame frame;
        Nanos heaviestStack = 0; ///< the time of `frame.node`
        std::vector<Nanos> peers;
    };

    [[nodiscard]] bool matters(Nanos time) const { return time > m_straggler.lateness / 100; }

    const MatchedRanks& m_job;
    Straggler& m_straggler;
    const std::vector<CallId>& m_lateCalls;
    /// The two ends of a send are at different points of their work, so only their whole recordings compare.
    bool m_isStage;
    std::map<FrameId, Suspect> m_frames;
};

} // namespace

void findExcessFrames(const MatchedRanks& job, std::vector<Straggler>& stragglers,
                      const std::vector<std::vector<CallId>>& lateCalls, const Progress& progress)
{
    std::optional<Rank> readBack;
    const auto eventsOf = [&](std::uint32_t rank) -> const Rank& {
        readBack.reset();
        if (job.capture.ranks[rank].hasStoredEvents())
            restoreEvents(readBack.emplace(job.capture.ranks[rank]), progress);
        else if (job.readAgain)
            readBack = job.readAgain(job.capture.ranks[rank]);
        return readBack ? *readBack : job.capture.ranks[rank];
    };
    std::list<FrameInquiry> open;
    for (std::size_t i = 0; i < stragglers.size(); ++i) {
        if (!lateCalls[i].empty())
            open.emplace_back(job, stragglers[i], lateCalls[i]);
    }
    SparseWeights weights(job.capture.tree);
    while (!open.empty()) {
        std::map<std::uint32_t, std::vector<std::pair<FrameInquiry*, std::vector<CallId>>>> byPeer;
        for (FrameInquiry& inquiry : open) {
            inquiry.addOwn(eventsOf(inquiry.rank()), weights, progress);
            for (auto& [peer, calls] : inquiry.peerCalls())
                byPeer[peer].emplace_back(&inquiry, std::move(calls));
        }
        for (const auto& [peer, questions] : byPeer) {
            const Rank& events = eventsOf(peer);
            for (const auto& [inquiry, calls] : questions)
                inquiry->addPeer(events, calls, weights, progress);
        }
        open.remove_if([](FrameInquiry& inquiry) { return !inquiry.conclude(); });
    }
}

} // namespace ringfire
