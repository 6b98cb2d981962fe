#include "core/analysis/collectives/stragglers.h"

#include "core/analysis/collectives/busy_excess.h"
#include "core/analysis/collectives/excess_frames.h"
#include "core/analysis/collectives/wait_caused.h"
#include "core/analysis/metrics/self_time.h"
#include "core/analysis/metrics/step_spans.h"
#include "core/base/spread.h"
#include "core/model/flight.h"

#include <map>

namespace ringfire {
namespace {

std::vector<TimeRange> recordedTimes(const Rank& rank, const Progress& progress)
{
    std::vector<TimeRange> ranges;
    for (const StepSpan& step : stepSpansOf(rank, progress))
        ranges.push_back({step.start, step.finish});
    if (!ranges.empty())
        return unionOf(std::move(ranges));
    TimeRange all = rank.span().value_or(TimeRange{INT64_MAX, INT64_MIN});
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

    Skew find(const ReadRankAgain& readAgain)
    {
        std::vector<Nanos> stepTimes;
        for (const Rank& rank : m_capture.ranks) {
            m_progress.throwIfCancelled();
            const std::vector<TimeRange> ranges = recordedTimes(rank, m_progress);
            m_beginnings.push_back(ranges.empty() ? 0 : ranges[0].start);
            Nanos& sum = stepTimes.emplace_back();
            for (const TimeRange range : ranges)
                sum += range.end - range.start;
        }
        m_skew.stepTime = medianOf(std::move(stepTimes));
        m_skew.ranks.resize(m_capture.ranks.size());
        measureLateness();
        const std::vector<BusyExcess> excesses =
            busyExcesses({m_capture, m_matching, m_lateness, m_beginnings, m_skew.stepTime}, m_progress);
        for (const Match& match : m_matching.matches) {
            if (!match.inherited || !match.synchronises)
                continue;
            for (const CallId call : match.calls)
                m_skew.ranks[call.rank].inherited += latenessOf(call);
            // A dump begins wherever its ring does.
            if (!isFromDump(at(match.calls[0])))
                findLateStart(match);
        }
        for (std::uint32_t rank = 0; rank < m_capture.ranks.size(); ++rank) {
            RankLateness& lateness = m_skew.ranks[rank];
            lateness.later = excesses[rank].time;
            lateness.inherited -= std::clamp<Nanos>(lateness.inherited, 0, excesses[rank].beforeFirstMeeting);
            if (excesses[rank].standsOut)
                m_skew.stragglers.push_back(evidenceAgainst(rank, excesses[rank]));
        }
        narrowToComparedTime(excesses);
        findExcessFrames({m_capture, m_matching, m_beginnings, readAgain}, m_skew.stragglers, m_lateCalls, m_progress);
        std::ranges::stable_sort(m_skew.stragglers, std::greater(), &Straggler::lateness);
        return std::move(m_skew);
    }

private:
    [[nodiscard]] const Collective& at(CallId id) const { return callOf(m_capture, id); }
    [[nodiscard]] Nanos latenessOf(CallId id) const { return m_lateness[id.rank][id.index]; }

    /// Lateness is a share of the time in which the ranks' recordings could be set side by side.
    void narrowToComparedTime(const std::vector<BusyExcess>& excesses)
    {
        std::vector<Nanos> spans;
        for (const Straggler& straggler : m_skew.stragglers) {
            if (const std::optional<Nanos> span = excesses[straggler.rank].span)
                spans.push_back(*span);
        }
        if (!spans.empty())
            m_skew.stepTime = std::max<Nanos>(medianOf(std::move(spans)), 1);
    }

    void measureLateness()
    {
        for (const std::vector<std::uint32_t>& calls : m_matching.matchIndices)
            m_lateness.emplace_back(calls.size());
        for (const Match& match : m_matching.matches) {
            m_progress.throwIfCancelled();
            if (!match.transfer)
                continue;
            std::vector<Nanos> waits(match.calls.size());
            std::ranges::transform(match.calls, waits.begin(), [&](CallId id) { return wholeWaitOf(match, id); });
            const std::vector<Nanos> usual = mediansOfOthers(waits);
            for (std::size_t i = 0; i < waits.size(); ++i)
                m_lateness[match.calls[i].rank][match.calls[i].index] = usual[i] - waits[i];
        }
    }

    /// Not shared out among the calls of a batch.
    [[nodiscard]] Nanos wholeWaitOf(const Match& match, CallId id) const
    {
        if (staysOpenOnCaller(at(id)))
            return *m_matching.waitOf(m_capture, id);
        return std::max<Nanos>(runTimeOf(at(id)) - *match.transfer, 0);
    }

    /// By its own clock a rank that began late reaches the collective as soon as the others do. One that is
    /// slow takes longer.
    void findLateStart(const Match& match)
    {
        const auto duration = [&](CallId id) { return *at(id).duration; };
        const auto lead = [&](CallId id) { return at(id).run.start - m_beginnings[id.rank]; };
        const CallId last = std::ranges::min(match.calls, {}, duration);
        const std::size_t place = std::ranges::find(match.calls, last) - match.calls.begin();
        std::vector<Nanos> leads;
        std::ranges::transform(match.calls, std::back_inserter(leads), lead);
        // Ranks never begin at quite the same time, so only a large part of the capture is worth a word.
        constexpr int kLeastPercent = 8;
        const Nanos lag = latenessOf(last) - std::max<Nanos>(lead(last) - mediansOfOthers(leads)[place], 0);
        if (lag > m_skew.stepTime / 100 * kLeastPercent)
            m_skew.lateStarts.push_back(
                {last.rank, last, duration(std::ranges::max(match.calls, {}, duration)) - duration(last)});
    }

    Straggler evidenceAgainst(std::uint32_t rank, const BusyExcess& excess)
    {
        Straggler straggler{rank, excess.time};
        // By operator, size, group, direction and peer.
        std::map<std::tuple<std::string_view, std::optional<Bytes>, std::uint32_t, PeerRole, std::uint32_t>, LateCalls>
            bySize;
        std::array<Nanos, kPhaseNames.size()> byPhase{};
        std::vector<CallId>& lateCalls = m_lateCalls.emplace_back();
        Nanos queued = 0; // the lateness of the calls that it launched in time
        Nanos total = 0;
        Nanos carried = 0; // the lag that the others have not yet waited out, and that the next call shows again
        for (CallId id{rank, 0}; id.index < m_matching.matchIndices[rank].size(); ++id.index) {
            const Match* match = m_matching.matchOf(id);
            if (!match || !match->transfer || (match->inherited && excess.beforeFirstMeeting == 0))
                continue;
            const Nanos lateness = latenessOf(id) - carried;
            carried = 0;
            if (latenessOf(id) > 0) {
                const WaitCaused& others = waitCausedIn(*match);
                const Nanos ownWait = wholeWaitOf(*match, id);
                carried = std::max<Nanos>(latenessOf(id) - others.median(ownWait), 0);
                straggler.waitCaused += others.sum(ownWait);
            }
            if (lateness <= 0)
                continue;
            const Collective& call = at(id);
            lateCalls.push_back(id);
            const bool hasPeer = call.role != PeerRole::None && match->calls.size() == 2;
            const std::uint32_t peer = hasPeer ? match->calls[match->calls[0] == id ? 1 : 0].rank : rank;
            LateCalls& calls = bySize[{textOf(m_capture, id)[call.op], call.bytes, call.group, call.role, peer}];
            if (calls.count == 0 || lateness > latenessOf(calls.worst))
                calls.worst = id;
            ++calls.count;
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
        return straggler;
    }

    const WaitCaused& waitCausedIn(const Match& match)
    {
        if (const auto known = m_waitCaused.find(&match); known != m_waitCaused.end())
            return known->second;
        std::vector<WaitCaused::Call> calls;
        calls.reserve(match.calls.size());
        for (const CallId id : match.calls)
            calls.push_back({wholeWaitOf(match, id), m_matching.held[id.rank][id.index]});
        return m_waitCaused.try_emplace(&match, std::move(calls)).first->second;
    }

    const Capture& m_capture;
    const Matching& m_matching;
    const Progress& m_progress;
    std::vector<Nanos> m_beginnings;
    std::vector<std::vector<Nanos>> m_lateness; ///< by rank and row
    std::vector<std::vector<CallId>> m_lateCalls; ///< by straggler, before those are sorted
    std::map<const Match*, WaitCaused> m_waitCaused;
    Skew m_skew;
};

} // namespace

Skew findStragglers(const Capture& capture, const Matching& matching, const Progress& progress,
                    const ReadRankAgain& readAgain)
{
    return StragglerFinder(capture, matching, progress).find(readAgain);
}

} // namespace ringfire
