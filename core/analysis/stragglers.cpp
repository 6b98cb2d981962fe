#include "core/analysis/stragglers.h"

#include "core/analysis/self_time.h"
#include "core/analysis/spread.h"

#include "core/model/flight.h"
#include <map>

namespace ringfire {
namespace {

std::vector<TimeRange> recordedTimes(const Rank& rank)
{
    std::vector<TimeRange> ranges;
    ranges.reserve(rank.steps.size());
    for (const Step& step : rank.steps)
        ranges.push_back(step.range);
    if (!ranges.empty())
        return unionOf(std::move(ranges));
    TimeRange all{INT64_MAX, INT64_MIN};
    const auto widen = [&](const Track& track) {
        if (!track.starts.empty())
            all = {std::min(all.start, track.starts[0]), std::max(all.end, std::ranges::max(track.ends))};
    };
    std::ranges::for_each(rank.threads, widen);
    std::ranges::for_each(rank.streams, widen);
    for (const Collective& call : rank.collectives.calls) {
        if (isFromDump(call))
            all = {std::min(all.start, call.run.start), std::max(all.end, call.run.end)};
    }
    return unionOf({all});
}

class StragglerFinder {
public:
    StragglerFinder(const Capture& capture, const Matching& matching, const Progress& progress)
        : m_capture(capture)
        , m_matching(matching)
        , m_progress(progress)
    {
    }

    Skew find()
    {
        std::vector<Nanos> stepTimes;
        for (const Rank& rank : m_capture.ranks) {
            const std::vector<TimeRange> ranges = recordedTimes(rank);
            m_beginnings.push_back(ranges.empty() ? 0 : ranges[0].start);
            Nanos& sum = stepTimes.emplace_back();
            for (const TimeRange range : ranges)
                sum += range.end - range.start;
        }
        m_skew.stepTime = medianOf(std::move(stepTimes));
        m_skew.ranks.resize(m_capture.ranks.size());
        measureLateness();
        for (const Match& match : m_matching.matches) {
            for (const CallId call : match.calls)
                (match.inherited ? m_skew.ranks[call.rank].inherited : m_skew.ranks[call.rank].later) +=
                    latenessOf(call);
        }
        for (const Match& match : m_matching.matches) {
            // A dump begins wherever its ring does.
            if (match.inherited && !isFromDump(at(match.calls[0])))
                findLateStart(match);
        }
        for (std::uint32_t rank = 0; rank < m_capture.ranks.size(); ++rank) {
            if (isMoreThanNoise(m_skew.ranks[rank].later) && !isOnlyLateToStart(rank))
                m_skew.stragglers.push_back(evidenceAgainst(rank));
        }
        std::ranges::stable_sort(m_skew.stragglers, std::greater(), &Straggler::lateness);
        return std::move(m_skew);
    }

private:
    [[nodiscard]] const Collective& at(CallId id) const { return callOf(m_capture, id); }
    [[nodiscard]] bool isMoreThanNoise(Nanos time) const { return time > m_skew.stepTime / 100 * kStragglerPercent; }

    [[nodiscard]] Nanos latenessOf(CallId id) const { return m_lateness[id.rank][id.index]; }

    /// In a mesh, a rank that waited in one group comes late to the next through no fault of its own, and one
    /// delay shows in every group. So what a rank carries in from other groups, since it last met these
    /// peers, is taken off: the wait that they were spared, and lateness that has been counted.
    void measureLateness()
    {
        struct Carried {
            Nanos waited = 0;
            Nanos counted = 0;
        };
        for (const std::vector<std::uint32_t>& calls : m_matching.matchIndices)
            m_lateness.emplace_back(calls.size());
        std::vector<Carried> soFar(m_capture.ranks.size());
        std::map<std::vector<std::uint32_t>, std::vector<Carried>> whenLastMet;
        for (const Match& match : m_matching.matches) {
            if (!match.transfer)
                continue;
            std::vector<std::uint32_t> members(match.calls.size());
            std::ranges::transform(match.calls, members.begin(), &CallId::rank);
            std::vector<Carried>& before = whenLastMet.try_emplace(members, members.size()).first->second;
            std::vector<Nanos> waits(members.size());
            for (std::size_t i = 0; i < members.size(); ++i)
                waits[i] = soFar[members[i]].waited - before[i].waited;
            const Nanos usualWait = medianOf(waits);
            for (std::size_t i = 0; i < members.size(); ++i) {
                Carried& own = soFar[members[i]];
                const Nanos duration = *at(match.calls[i]).duration;
                const Nanos carried = std::max<Nanos>(waits[i] - usualWait, 0) + own.counted - before[i].counted;
                const Nanos late = match.median - duration;
                const Nanos lateness = m_lateness[members[i]][match.calls[i].index] =
                    late > 0 ? std::max<Nanos>(late - carried, 0) : late;
                before[i] = own = {own.waited + duration - *match.transfer, own.counted + std::max<Nanos>(lateness, 0)};
            }
        }
    }

    /// By its own clock a rank that began late reaches the collective as soon as the others do. One that is
    /// slow takes longer.
    void findLateStart(const Match& match)
    {
        const auto duration = [&](CallId id) { return *at(id).duration; };
        const auto lead = [&](CallId id) { return at(id).run.start - m_beginnings[id.rank]; };
        const CallId last = std::ranges::min(match.calls, {}, duration);
        std::vector<Nanos> leads;
        std::ranges::transform(match.calls, std::back_inserter(leads), lead);
        if (isMoreThanNoise(latenessOf(last) - std::max<Nanos>(lead(last) - medianOf(leads), 0)))
            m_skew.lateStarts.push_back(
                {last.rank, last, duration(std::ranges::max(match.calls, {}, duration)) - duration(last)});
    }

    /// The others run ahead on the CPU while they wait, so a late start echoes through its first step.
    [[nodiscard]] bool isOnlyLateToStart(std::uint32_t rank) const
    {
        const auto start = std::ranges::find(m_skew.lateStarts, rank, &LateStart::rank);
        if (start == m_skew.lateStarts.end() || m_skew.ranks[rank].later > m_skew.ranks[rank].inherited)
            return false;
        Nanos afterwards = 0;
        for (CallId id{rank, 0}; id.index < m_matching.matchIndices[rank].size(); ++id.index)
            afterwards += at(id).step != at(start->call).step ? latenessOf(id) : 0;
        return !isMoreThanNoise(afterwards);
    }

    Straggler evidenceAgainst(std::uint32_t rank)
    {
        Straggler straggler{rank, m_skew.ranks[rank].later};
        std::map<std::pair<std::string_view, std::optional<Bytes>>, LateCalls> bySize;
        std::array<Nanos, kPhaseNames.size()> byPhase{};
        std::vector<const Match*> matches;
        Nanos queued = 0; // the lateness of the calls that it launched in time
        Nanos total = 0;
        for (CallId id{rank, 0}; id.index < m_matching.matchIndices[rank].size(); ++id.index) {
            const Nanos lateness = latenessOf(id);
            const Match* match = m_matching.matchOf(id);
            if (lateness <= 0 || match->inherited)
                continue;
            const Collective& call = at(id);
            matches.push_back(match);
            for (const CallId other : match->calls)
                straggler.waitCaused += std::max<Nanos>(*at(other).duration - *call.duration, 0);
            LateCalls& calls = bySize[{call.op, call.bytes}];
            if (calls.count++ == 0 || lateness > latenessOf(calls.worst))
                calls.worst = id;
            calls.lateness += lateness;
            byPhase[toIndex(call.phase)] += lateness;
            total += lateness;
            queued += call.work && call.work->onGpu && call.launchDelay > lateness ? lateness : 0;
        }
        for (const auto& [key, calls] : bySize)
            straggler.calls.push_back(calls);
        std::ranges::stable_sort(straggler.calls, std::greater(), &LateCalls::lateness);
        straggler.phase = toId<Phase>(std::ranges::max_element(byPhase) - byPhase.begin());
        straggler.onGpu = 2 * queued > total;
        straggler.meanwhile = excessFrames(straggler, matches);
        // Its kernels may have been queued behind nothing but earlier collectives.
        if (straggler.meanwhile.empty() && std::exchange(straggler.onGpu, false))
            straggler.meanwhile = excessFrames(straggler, matches);
        return straggler;
    }

    /// The self time of each node on the way to some calls of one rank, each from the one that last joined it
    /// with the others.
    [[nodiscard]] std::vector<Weight> timeBefore(const std::vector<CallId>& calls, bool onGpu) const
    {
        const Rank& rank = m_capture.ranks[calls[0].rank];
        std::map<std::uint32_t, std::vector<TimeRange>> windows;
        for (const CallId id : calls) {
            const Collective& call = at(id);
            Nanos from = m_beginnings[id.rank];
            for (CallId before = id; before.index-- > 0;) {
                if (const Match* match = m_matching.matchOf(before); match && match->transfer) {
                    from = onGpu ? at(before).run.start : at(before).called;
                    break;
                }
            }
            if (onGpu || call.call)
                windows[onGpu ? 0 : call.call->track].push_back({from, onGpu ? call.run.start : call.called});
        }
        std::vector<Weight> weights(m_capture.tree.size());
        for (auto& [thread, ranges] : windows) {
            ranges = unionOf(std::move(ranges));
            if (!onGpu)
                foldSelfTime(rank.threads[thread], ranges, m_progress, weights);
            for (std::size_t stream = 0; onGpu && stream < rank.streams.size(); ++stream)
                foldSelfTime(rank.streams[stream], ranges, m_progress, weights);
        }
        for (const Collective& call : rank.collectives.calls)
            weights[toIndex(call.node)] = 0;
        return weights;
    }

    [[nodiscard]] std::vector<ExcessFrame> excessFrames(const Straggler& straggler,
                                                        const std::vector<const Match*>& matches) const
    {
        constexpr std::size_t kMostPeers = 15;
        constexpr std::size_t kMostFrames = 5;
        std::map<std::uint32_t, std::vector<CallId>> calls;
        for (const Match* match : matches) {
            for (const CallId call : match->calls)
                calls[call.rank].push_back(call);
        }
        const auto frameOf = [&](std::size_t node) { return toIndex(m_capture.tree.frame(toId<NodeId>(node))); };
        const std::vector<Weight> own = timeBefore(calls.at(straggler.rank), straggler.onGpu);
        std::map<std::size_t, ExcessFrame> frames;
        for (std::size_t node = 0; node < own.size(); ++node) {
            if (own[node] == 0)
                continue;
            ExcessFrame& frame = frames[frameOf(node)];
            frame.own += own[node];
            if (own[node] > own[toIndex(frame.node)])
                frame.node = toId<NodeId>(node);
        }
        // Peers that share only some of its groups have less to show, so each is scaled to as many calls.
        std::vector<std::vector<Nanos>> peers;
        for (const auto& [rank, ids] : calls) {
            if (rank == straggler.rank || peers.size() == kMostPeers)
                continue;
            const std::vector<Weight> weights = timeBefore(ids, straggler.onGpu);
            std::vector<Nanos>& byFrame = peers.emplace_back(m_capture.frames.size());
            const double scale = static_cast<double>(matches.size()) / static_cast<double>(ids.size());
            for (std::size_t node = 0; node < weights.size(); ++node)
                byFrame[frameOf(node)] += static_cast<Nanos>(static_cast<double>(weights[node]) * scale);
        }
        std::vector<ExcessFrame> excess;
        for (auto& [id, frame] : frames) {
            std::vector<Nanos> times;
            times.reserve(peers.size());
            for (const std::vector<Nanos>& peer : peers)
                times.push_back(peer[id]);
            frame.others = medianOf(std::move(times));
            if (frame.own - frame.others > straggler.lateness / 100)
                excess.push_back(frame);
        }
        std::ranges::stable_sort(excess, std::greater(),
                                 [](const ExcessFrame& frame) { return frame.own - frame.others; });
        excess.resize(std::min(excess.size(), kMostFrames));
        return excess;
    }

    const Capture& m_capture;
    const Matching& m_matching;
    const Progress& m_progress;
    std::vector<Nanos> m_beginnings;
    std::vector<std::vector<Nanos>> m_lateness; ///< by rank and row
    Skew m_skew;
};

} // namespace

Skew findStragglers(const Capture& capture, const Matching& matching, const Progress& progress)
{
    return StragglerFinder(capture, matching, progress).find();
}

} // namespace ringfire
