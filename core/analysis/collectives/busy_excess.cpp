#include "core/analysis/collectives/busy_excess.h"

#include "core/analysis/collectives/peer_sets.h"
#include "core/base/spread.h"

#include <cmath>
#include <numeric>

namespace ringfire {
namespace {

/// Running sums over one rank's calls, by row.
struct RankLedger {
    std::vector<Nanos> heldWait; ///< the part of what each call set the rank back that the peers do not share
    std::vector<Nanos> busyOnArrival; ///< its clock, less all that it has been set back so far
    std::vector<Nanos> lateUpTo; ///< the lateness seen up to and in the call
};

RankLedger ledgerOf(const ExcessInquiry& job, std::uint32_t rank)
{
    const std::vector<Collective>& calls = job.capture.ranks[rank].collectives.calls;
    RankLedger ledger;
    std::vector<std::pair<Nanos, Nanos>> heldByEnd; // and then the running sum
    Nanos late = 0;
    for (std::uint32_t row = 0; row < calls.size(); ++row) {
        const Match* match = job.matching.matchOf({rank, row});
        const Nanos shared = match && match->synchronises ? *match->transfer : 0;
        ledger.heldWait.push_back(std::max<Nanos>(job.matching.held[rank][row] - shared, 0));
        heldByEnd.emplace_back(calls[row].run.end, ledger.heldWait.back());
        late += std::max<Nanos>(job.lateness[rank][row], 0);
        ledger.lateUpTo.push_back(late);
    }
    std::ranges::sort(heldByEnd);
    for (std::size_t i = 1; i < heldByEnd.size(); ++i)
        heldByEnd[i].second += heldByEnd[i - 1].second;
    for (const Collective& call : calls) {
        const auto next = std::ranges::upper_bound(heldByEnd, call.run.start, {}, &std::pair<Nanos, Nanos>::first);
        ledger.busyOnArrival.push_back(call.run.start - (next == heldByEnd.begin() ? 0 : next[-1].second));
    }
    return ledger;
}

double meanOf(std::span<const Nanos> values)
{
    return static_cast<double>(std::reduce(values.begin(), values.end())) / static_cast<double>(values.size());
}

Nanos lowerMedianOf(std::span<const Nanos> values)
{
    std::vector<Nanos> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    return sorted[(sorted.size() - 1) / 2];
}

double standardDeviationOf(std::span<const Nanos> values)
{
    const double mean = meanOf(values);
    double squares = 0;
    for (const Nanos value : values)
        squares += std::pow(static_cast<double>(value) - mean, 2);
    return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

constexpr double kDeviationsPerMedianDistance = 1.4826;

std::vector<Nanos> distancesFrom(Nanos centre, std::vector<Nanos> values)
{
    for (Nanos& value : values)
        value = std::abs(value - centre);
    return values;
}

/// An estimate of the standard deviation that a few outliers do not move.
double robustDeviationOf(std::vector<Nanos> values)
{
    const Nanos median = medianOf(values);
    return kDeviationsPerMedianDistance * static_cast<double>(deviationOf(std::move(values), median));
}

/// For each value, the robust deviation of all the others.
std::vector<double> robustDeviationsOfOthers(const std::vector<Nanos>& values)
{
    const std::vector<Nanos> medians = mediansOfOthers(values);
    std::map<Nanos, std::vector<Nanos>> distancesByMedian; // leaving one value out gives three medians at most
    std::vector<double> deviations(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::vector<Nanos>& distances = distancesByMedian[medians[i]];
        if (distances.empty())
            distances = mediansOfOthers(distancesFrom(medians[i], values));
        deviations[i] = kDeviationsPerMedianDistance * static_cast<double>(distances[i]);
    }
    return deviations;
}

/// Sets the ranks of one PeerSet side by side, window by window.
class PeerComparison {
public:
    PeerComparison(const ExcessInquiry& job, const std::vector<RankLedger>& ledgers, const PeerSet& set)
        : m_job(job)
        , m_ledgers(ledgers)
        , m_set(set)
        , m_excesses(set.ranks.size())
        , m_early(set.ranks.size())
        , m_isExcused(set.ranks.size())
    {
        measureLengths();
        measureFirstWindow();
        for (std::size_t window = 1; window < set.windowEnds.size(); ++window)
            measureWindow(set.windowEnds[window - 1], set.windowEnds[window]);
        std::vector<Nanos> deviations;
        for (std::size_t member = 0; member < set.ranks.size(); ++member) {
            m_typical.push_back(lowerMedianOf(judged(member)));
            deviations.push_back(judged(member).size() > 1 ? std::llround(standardDeviationOf(judged(member))) : 0);
        }
        m_usualDeviation = static_cast<double>(medianOf(std::move(deviations)));
        m_mostTypical = std::ranges::max(m_typical);
        measureSpreads();
    }

    [[nodiscard]] BusyExcess excessOf(std::size_t member) const
    {
        const std::vector<Nanos>& windows = m_excesses[member];
        const bool coversAllSteps = m_set.hasSteps && m_set.meets;
        const auto span = coversAllSteps ? std::nullopt : std::optional(m_span + m_early[member]);
        return {std::reduce(windows.begin(), windows.end()), m_early[member], span,
                isSteadilyLate(member) && isBeyondNoise(member) && !isHiddenByAStage(member)};
    }

private:
    /// Of the typical excesses of a member's peers, less those that are excused.
    struct PeerSpread {
        std::size_t peers = 0;
        double deviation = 0;
    };

    [[nodiscard]] const RankLedger& ledger(std::size_t member) const { return m_ledgers[m_set.ranks[member]]; }
    [[nodiscard]] std::size_t size() const { return m_set.ranks.size(); }

    [[nodiscard]] Nanos timeBetween(const PeerSet::Mark& from, const PeerSet::Mark& to) const
    {
        const std::vector<Collective>& calls = m_job.capture.ranks[m_set.ranks[0]].collectives.calls;
        return calls[to[0]].run.end - calls[from[0]].run.end;
    }

    void measureLengths()
    {
        std::vector<Nanos> lengths;
        for (std::size_t window = 1; window < m_set.windowEnds.size(); ++window)
            lengths.push_back(timeBetween(m_set.windowEnds[window - 1], m_set.windowEnds[window]));
        m_windowLength = static_cast<double>(lengths.empty() ? m_job.recordedTime : medianOf(std::move(lengths)));
        m_span = timeBetween(m_set.first, m_set.windowEnds.back());
    }

    void measureSpreads()
    {
        std::vector<Nanos> counted;
        for (std::size_t member = 0; member < size(); ++member) {
            if (!m_isExcused[member])
                counted.push_back(m_typical[member]);
        }
        m_spreads.assign(size(), {counted.size(), robustDeviationOf(counted)});
        const std::vector<double> deviations = robustDeviationsOfOthers(counted);
        for (std::size_t member = 0, next = 0; member < size(); ++member) {
            if (!m_isExcused[member])
                m_spreads[member] = {counted.size() - 1, deviations[next++]};
        }
    }

    /// A pipeline goes at the pace of its busiest stage, whatever the others do.
    [[nodiscard]] bool isHiddenByAStage(std::size_t member) const
    {
        return m_set.holdsStages && 4 * m_typical[member] < 3 * m_mostTypical;
    }

    /// The first window holds only part of a step, and how the ranks began. It decides only if there is no other.
    [[nodiscard]] std::span<const Nanos> judged(std::size_t member) const
    {
        const std::span<const Nanos> windows = m_excesses[member];
        return windows.size() > 1 ? windows.subspan(1) : windows;
    }

    /// A rank that is busier and yet never late holds nobody up.
    [[nodiscard]] Nanos asFarAsSeen(Nanos excess, std::size_t member, const PeerSet::Mark& from,
                                    const PeerSet::Mark& to) const
    {
        const std::vector<Nanos>& late = ledger(member).lateUpTo;
        return std::min(excess, std::max<Nanos>(late[to[member]] - late[from[member]], 0));
    }

    void measureWindow(const PeerSet::Mark& from, const PeerSet::Mark& to)
    {
        std::vector<Nanos> busy(size());
        for (std::size_t member = 0; member < size(); ++member)
            busy[member] = ledger(member).busyOnArrival[to[member]] - ledger(member).busyOnArrival[from[member]];
        const std::vector<Nanos> usual = mediansOfOthers(busy);
        for (std::size_t member = 0; member < size(); ++member)
            m_excesses[member].push_back(asFarAsSeen(busy[member] - usual[member], member, from, to));
    }

    /// Sets how much longer each rank worked on its way to the first meeting. Returns by how much more than that it was
    /// late there, which is how much later it began.
    std::vector<Nanos> measureWayToFirstMeeting()
    {
        std::vector<Nanos> leads(size());
        for (std::size_t member = 0; member < size(); ++member)
            leads[member] = ledger(member).busyOnArrival[m_set.first[member]] - m_job.beginnings[m_set.ranks[member]];
        const std::vector<Nanos> usual = mediansOfOthers(leads);
        std::vector<Nanos> lags(size());
        for (std::size_t member = 0; member < size(); ++member) {
            const std::uint32_t row = m_set.first[member];
            m_early[member] = std::clamp<Nanos>(leads[member] - usual[member], 0, ledger(member).lateUpTo[row]);
            if (m_set.firstIsInherited)
                lags[member] = std::max<Nanos>(m_job.lateness[m_set.ranks[member]][row] - m_early[member], 0);
        }
        return lags;
    }

    /// The others run ahead on the CPU while they wait for a rank that began late, so its lag echoes through the first
    /// step. It is excused that much, down to what a punctual rank takes.
    void measureFirstWindow()
    {
        if (!m_set.meets) {
            std::ranges::fill(m_excesses, std::vector<Nanos>{0});
            return;
        }
        const std::vector<Nanos> lags = measureWayToFirstMeeting();
        const PeerSet::Mark& end = m_set.windowEnds[0];
        const auto beganInTime = [&](std::size_t member) {
            return 100 * static_cast<double>(lags[member]) < kLeastStragglerPercent * m_windowLength;
        };
        std::vector<Nanos> busy(size());
        std::vector<Nanos> punctual;
        for (std::size_t member = 0; member < size(); ++member) {
            const std::vector<Nanos>& arrivals = ledger(member).busyOnArrival;
            busy[member] = arrivals[end[member]] - arrivals[m_set.first[member]];
            if (beganInTime(member))
                punctual.push_back(busy[member]);
        }
        std::ranges::sort(punctual);
        for (std::size_t member = 0; member < size() && !punctual.empty(); ++member) {
            const Nanos ofPunctual = punctual[(punctual.size() - 1) / 2];
            if (beganInTime(member) || busy[member] <= ofPunctual)
                continue;
            busy[member] = std::max(busy[member] - lags[member], ofPunctual);
            m_isExcused[member] = m_set.windowEnds.size() == 1;
        }
        const std::vector<Nanos> usual = mediansOfOthers(busy);
        for (std::size_t member = 0; member < size(); ++member)
            m_excesses[member].push_back(m_early[member]
                                         + asFarAsSeen(busy[member] - usual[member], member, m_set.first, end));
    }

    /// In three windows of four, it is late by at least a third of its typical excess. Of two steps, both must show it.
    [[nodiscard]] bool isSteadilyLate(std::size_t member) const
    {
        const Nanos typical = m_typical[member];
        if (100 * static_cast<double>(typical) < kLeastStragglerPercent * m_windowLength || typical <= 0)
            return false;
        // A single meeting cannot tell a slow rank from one that began late.
        if (m_set.windowEnds.back() == m_set.first)
            return false;
        const bool isOneOfTwoSteps = m_set.meets && m_set.hasSteps && m_excesses[member].size() == 2;
        const std::span<const Nanos> windows = isOneOfTwoSteps ? m_excesses[member] : judged(member);
        return 4 * std::ranges::count_if(windows, [&](Nanos excess) { return 3 * excess >= typical; })
            >= 3 * std::ssize(windows);
    }

    /// Its typical excess is four standard errors out, and more while the noise is known from few values. It also lies
    /// well outside the spread of the other ranks.
    [[nodiscard]] bool isBeyondNoise(std::size_t member) const
    {
        // Until a job has shown its own noise, it is taken to be this share of a step, with the weight of two values.
        constexpr double kAssumedNoise = 0.01;
        constexpr double kAssumedValues = 2;
        const auto ranks = static_cast<double>(m_spreads[member].peers + 1);
        const double amongRanks = m_spreads[member].deviation;

        const auto windows = static_cast<double>(judged(member).size());
        const double own = robustDeviationOf({judged(member).begin(), judged(member).end()});
        const double shown = windows > 1 ? std::max(own, m_usualDeviation) : amongRanks;
        const double freedom = windows > 1 ? (ranks - 1) * (windows - 1) : std::max(ranks - 2, 0.0);
        const double assumed = kAssumedNoise * m_windowLength;
        const double variance =
            (freedom * shown * shown + kAssumedValues * assumed * assumed) / (freedom + kAssumedValues);
        const double errors = 4 + 4 / std::max(freedom, 1.0);

        const auto typical = static_cast<double>(m_typical[member]);
        return typical > errors * std::sqrt(variance / windows) && (ranks < 4 || typical > 3 * amongRanks);
    }

    const ExcessInquiry& m_job;
    const std::vector<RankLedger>& m_ledgers;
    const PeerSet& m_set;
    double m_windowLength = 0;
    Nanos m_span = 0;
    std::vector<std::vector<Nanos>> m_excesses; ///< by member and window
    std::vector<Nanos> m_early; ///< by member: its excess on the way to the first meeting
    std::vector<bool> m_isExcused; ///< by member: its excess was cut for a late start, and so says nothing of the noise
    std::vector<Nanos> m_typical; ///< by member: the lower median of the judged windows, which one stall does not move
    Nanos m_mostTypical = 0;
    std::vector<PeerSpread> m_spreads; ///< by member
    double m_usualDeviation = 0; ///< of a member's excess from one window to the next
};

struct ExcessInSet {
    const PeerSet* set;
    BusyExcess excess;
};

/// A rank can stand out in a small group only because its partner has less to do. A group that holds the small one, and
/// meets as often, then has the last word.
BusyExcess verdictOf(const std::vector<ExcessInSet>& inSets)
{
    const auto isOverruled = [&](const ExcessInSet& own) {
        return std::ranges::any_of(inSets, [&](const ExcessInSet& other) {
            return other.set->ranks.size() > own.set->ranks.size()
                && other.set->windowEnds.size() >= own.set->windowEnds.size()
                && std::ranges::includes(other.set->ranks, own.set->ranks);
        });
    };
    const auto weight = [](const ExcessInSet& entry) {
        return std::tuple(entry.excess.standsOut, entry.set->windowEnds.size(), entry.set->ranks.size());
    };
    const ExcessInSet* chosen = nullptr;
    for (const ExcessInSet& entry : inSets) {
        if (!isOverruled(entry) && (!chosen || weight(entry) > weight(*chosen)))
            chosen = &entry;
    }
    return chosen ? chosen->excess : BusyExcess();
}

} // namespace

std::vector<BusyExcess> busyExcesses(const ExcessInquiry& job, const Progress& progress)
{
    std::vector<RankLedger> ledgers;
    for (std::uint32_t rank = 0; rank < job.capture.ranks.size(); ++rank) {
        progress.throwIfCancelled();
        ledgers.push_back(ledgerOf(job, rank));
    }
    const std::vector<PeerSet> sets = peerSetsOf(job.capture, job.matching, progress);
    std::vector<std::vector<ExcessInSet>> byRank(ledgers.size());
    for (const PeerSet& set : sets) {
        progress.throwIfCancelled();
        const PeerComparison comparison(job, ledgers, set);
        for (std::size_t member = 0; member < set.ranks.size(); ++member)
            byRank[set.ranks[member]].push_back({&set, comparison.excessOf(member)});
    }
    std::vector<BusyExcess> excesses(byRank.size());
    std::ranges::transform(byRank, excesses.begin(), verdictOf);
    return excesses;
}

} // namespace ringfire
