#include "core/analysis/collectives/clocks.h"

#include "core/base/spread.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <map>

namespace ringfire {
namespace {

/// When one collective ended, by a known clock and by another.
struct EndGap {
    Nanos time; ///< since Clocks::origin
    Nanos gap; ///< how much later by the other clock
};

/// The collectives that the ranks of two clocks share.
struct SharedEnds {
    std::vector<std::pair<Nanos, Nanos>> ends; ///< by the lower clock and by the higher
    Nanos shortestTransfer = INT64_MAX;
    /// One collective ended by one clock before it began by the other.
    bool contradicted = false;
    bool onCpus = false;
};

EndGap middleOf(std::span<const EndGap> gaps)
{
    std::vector<Nanos> times;
    std::vector<Nanos> sizes;
    for (const EndGap& gap : gaps) {
        times.push_back(gap.time);
        sizes.push_back(gap.gap);
    }
    return {medianOf(std::move(times)), medianOf(std::move(sizes))};
}

/// The line through the gaps that has this slope, and their median distance from it.
std::pair<ClockError, Nanos> fitLine(const std::vector<EndGap>& gaps, double drift)
{
    std::vector<Nanos> offsets;
    offsets.reserve(gaps.size());
    for (const EndGap& gap : gaps)
        offsets.push_back(gap.gap - std::llround(drift * static_cast<double>(gap.time)));
    const Nanos offset = medianOf(offsets);
    return {{offset, drift}, deviationOf(std::move(offsets), offset)};
}

/// The slope between the first third of the gaps and the last. It is 0 unless a line of that slope fits much better.
double driftOf(const std::vector<EndGap>& gaps)
{
    constexpr std::size_t kFewestGaps = 6;
    constexpr Nanos kLeastChange = 20'000;
    // NTP itself never slews a clock by more than half of this.
    constexpr double kMostDrift = 1e-3;
    if (gaps.size() < kFewestGaps)
        return 0;
    const EndGap early = middleOf(std::span(gaps).first(gaps.size() / 3));
    const EndGap late = middleOf(std::span(gaps).last(gaps.size() / 3));
    if (late.time <= early.time || std::abs(late.gap - early.gap) < kLeastChange)
        return 0;
    const double drift = static_cast<double>(late.gap - early.gap) / static_cast<double>(late.time - early.time);
    const bool fitsBetter = 2 * fitLine(gaps, drift).second < fitLine(gaps, 0).second;
    return fitsBetter && std::abs(drift) <= kMostDrift ? drift : 0;
}

/// Ranks leave a collective at nearly the same time, but not exactly. So an offset must be longer than this.
Nanos leastOffset(const SharedEnds& shared, bool areTwoHosts)
{
    constexpr Nanos kBeyondGpuNetwork = 50'000;
    constexpr Nanos kBeyondAnyNetwork = 200'000;
    // Ranks that take turns on one GPU leave a steady half millisecond apart.
    constexpr Nanos kBeyondSharing = 1'000'000;
    Nanos least = shared.shortestTransfer;
    if (shared.ends.size() >= 3)
        least = std::min(least, areTwoHosts && !shared.onCpus ? kBeyondGpuNetwork : kBeyondAnyNetwork);
    return shared.contradicted || areTwoHosts ? least : std::max(least, kBeyondSharing);
}

/// How far the other clock is ahead of the known one, if that is steady.
ClockError errorBetween(std::vector<EndGap> gaps, const SharedEnds& shared, bool areTwoHosts)
{
    std::ranges::sort(gaps, {}, &EndGap::time);
    const auto [error, scatter] = fitLine(gaps, driftOf(gaps));
    const Nanos size = std::abs(error.offset);
    const bool isSteady = size / (shared.contradicted ? 1 : 4) > scatter;
    return error.drift != 0 || (size > leastOffset(shared, areTwoHosts) && isSteady) ? error : ClockError();
}

bool namesItsHost(const Rank& rank)
{
    return shareAClock(rank, rank);
}

/// By rank, the first rank that shares its clock.
std::vector<std::uint32_t> clocksOf(const Capture& capture)
{
    std::map<std::string_view, std::uint32_t> hosts;
    std::vector<std::uint32_t> clocks;
    clocks.reserve(capture.ranks.size());
    for (std::uint32_t rank = 0; rank < capture.ranks.size(); ++rank) {
        const Rank& own = capture.ranks[rank];
        clocks.push_back(namesItsHost(own) ? hosts.try_emplace(own.host, rank).first->second : rank);
    }
    return clocks;
}

using ClockPair = std::pair<std::uint32_t, std::uint32_t>; ///< the lower first

std::map<ClockPair, SharedEnds> sharedEndsOf(const Capture& capture, const std::vector<Match>& matches,
                                             const std::vector<std::uint32_t>& clocks)
{
    const auto endOf = [&](CallId id) { return capture.ranks[id.rank].clockBase + callOf(capture, id).run.end; };
    const auto startOf = [&](CallId id) { return capture.ranks[id.rank].clockBase + callOf(capture, id).run.start; };
    std::map<ClockPair, SharedEnds> pairs;
    for (const Match& match : matches) {
        for (const CallId call : match.calls) {
            CallId lower = match.calls[0];
            CallId higher = call;
            const std::optional<EventPlace> work = callOf(capture, call).work;
            if (!match.synchronises || !work || clocks[lower.rank] == clocks[higher.rank])
                continue;
            if (clocks[lower.rank] > clocks[higher.rank])
                std::swap(lower, higher);
            SharedEnds& shared = pairs[{clocks[lower.rank], clocks[higher.rank]}];
            shared.ends.emplace_back(endOf(lower), endOf(higher));
            shared.shortestTransfer = std::min(shared.shortestTransfer, *match.transfer);
            shared.contradicted |= endOf(higher) < startOf(lower) || endOf(lower) < startOf(higher);
            shared.onCpus |= !work->onGpu;
        }
    }
    return pairs;
}

/// The clock that most ranks agree with is taken to be right.
void takeTheUsualClockAsRight(Clocks& clocks)
{
    std::map<std::pair<Nanos, double>, int> votes;
    for (const ClockError& error : clocks.errors)
        ++votes[{error.offset, error.drift}];
    const ClockError usual = std::ranges::max(
        clocks.errors, {}, [&](const ClockError& error) { return votes[{error.offset, error.drift}]; });
    for (ClockError& error : clocks.errors)
        error = {error.offset - usual.offset, error.drift - usual.drift};
    clocks.origin += usual.offset;
}

} // namespace

Nanos Clocks::errorAt(std::uint32_t rank, Nanos time) const
{
    const ClockError& error = errors[rank];
    if (error.drift == 0)
        return error.offset;
    return error.offset + std::llround(error.drift * static_cast<double>(time - error.offset - origin));
}

Nanos Clocks::aligned(const Capture& capture, std::uint32_t rank, Nanos time) const
{
    const Nanos shown = capture.ranks[rank].clockBase + time;
    return shown - errorAt(rank, shown);
}

Clocks compareClocks(const Capture& capture, const std::vector<Match>& matches)
{
    const std::vector<std::uint32_t> clockOf = clocksOf(capture);
    const std::map<ClockPair, SharedEnds> pairs = sharedEndsOf(capture, matches, clockOf);
    Clocks clocks{.errors = std::vector<ClockError>(clockOf.size()), .families = clockOf};
    if (pairs.empty())
        return clocks;
    clocks.origin = std::ranges::min(pairs.begin()->second.ends).first;
    std::vector<std::vector<std::uint32_t>> neighbours(clockOf.size());
    for (const auto& [pair, shared] : pairs) {
        neighbours[pair.first].push_back(pair.second);
        neighbours[pair.second].push_back(pair.first);
    }

    const auto compare = [&](std::uint32_t known, std::uint32_t other) {
        const SharedEnds& shared = pairs.at(std::minmax(known, other));
        const ClockError base = clocks.errors[known];
        std::vector<EndGap> gaps;
        for (auto [own, theirs] : shared.ends) {
            if (known > other)
                std::swap(own, theirs);
            gaps.push_back({own - base.offset - clocks.origin, theirs - own});
        }
        const bool areTwoHosts = namesItsHost(capture.ranks[known]) && namesItsHost(capture.ranks[other]);
        const ClockError more = errorBetween(std::move(gaps), shared, areTwoHosts);
        clocks.errors[other] = {base.offset + more.offset, base.drift + more.drift};
        clocks.families[other] = clocks.families[known];
    };
    // In a mesh, a rank may meet the first only by way of others.
    std::vector<bool> reached(clockOf.size());
    for (const std::uint32_t first : clockOf) {
        if (reached[first])
            continue;
        reached[first] = true;
        for (std::deque<std::uint32_t> open{first}; !open.empty(); open.pop_front()) {
            for (const std::uint32_t other : neighbours[open.front()]) {
                if (reached[other])
                    continue;
                reached[other] = true;
                compare(open.front(), other);
                open.push_back(other);
            }
        }
    }
    for (std::uint32_t rank = 0; rank < clockOf.size(); ++rank) {
        clocks.errors[rank] = clocks.errors[clockOf[rank]];
        clocks.families[rank] = clocks.families[clockOf[rank]];
    }
    takeTheUsualClockAsRight(clocks);
    return clocks;
}

std::string describeClockErrors(const Capture& capture, const Clocks& clocks)
{
    std::vector<std::uint32_t> ranks;
    Nanos mostOffset = 0;
    double mostDrift = 0;
    for (std::uint32_t rank = 0; rank < clocks.errors.size(); ++rank) {
        if (clocks.errors[rank] != ClockError())
            ranks.push_back(rank);
        mostOffset = std::max(mostOffset, std::abs(clocks.errors[rank].offset));
        mostDrift = std::max(mostDrift, std::abs(clocks.errors[rank].drift));
    }
    if (ranks.empty())
        return {};
    const bool isOne = ranks.size() == 1;
    const std::string who = elideMiddle(describeRanks(capture, ranks), 60);
    const std::string subject = isOne ? "clock of " + who + " is off by" : "clocks of " + who + " are off by up to";
    const Rank& right = capture.ranks[std::ranges::find(clocks.errors, ClockError()) - clocks.errors.begin()];
    std::string text = fmt::format("Judging by when collectives end, the {} {} from that of {}", subject,
                                   formatTime(mostOffset), right.label());
    if (mostDrift > 0)
        text += fmt::format(", with a drift of {} a second", formatWeight(std::llround(mostDrift * 1e9), Unit::Time));
    return text + '.';
}

} // namespace ringfire
