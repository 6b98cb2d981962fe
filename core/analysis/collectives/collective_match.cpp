#include "core/analysis/collectives/collective_match.h"

#include "core/analysis/collectives/clocks.h"
#include "core/analysis/collectives/group_match.h"
#include "core/analysis/collectives/peer_pairs.h"
#include "core/analysis/collectives/sibling_groups.h"
#include "core/analysis/collectives/transfers.h"
#include "core/analysis/metrics/held_time.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/time_range.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace ringfire {
namespace {

void markInherited(const Capture& capture, std::vector<Match>& matches)
{
    std::vector<std::uint32_t> clusters(capture.ranks.size());
    std::iota(clusters.begin(), clusters.end(), 0);
    const auto clusterOf = [&](std::uint32_t rank) {
        while (clusters[rank] != rank)
            rank = clusters[rank] = clusters[clusters[rank]];
        return rank;
    };
    for (Match& match : matches) {
        const bool joins = match.synchronises || (match.transfer && isPeerPair(capture, match));
        const std::uint32_t first = clusterOf(match.calls[0].rank);
        for (const CallId call : match.calls) {
            if (const std::uint32_t own = clusterOf(call.rank); joins && own != first) {
                match.inherited = true;
                clusters[own] = first;
            }
        }
    }
}

std::vector<int> absentRanks(const Capture& capture)
{
    std::set<int> present;
    for (const Rank& rank : capture.ranks) {
        if (!rank.number)
            return {};
        present.insert(*rank.number);
    }
    std::vector<int> absent;
    for (int number = 0; number < std::min(capture.worldSize.value_or(0), limits::kMostRanks); ++number) {
        if (!present.contains(number))
            absent.push_back(number);
    }
    return absent;
}

} // namespace

bool allMustEnter(std::optional<CollectiveKind> kind)
{
    using enum CollectiveKind;
    return kind == AllReduce || kind == AllGather || kind == ReduceScatter || kind == AllToAll || kind == Barrier;
}

bool callsAgree(const Capture& capture, CallId first, CallId second)
{
    const Collective& a = callOf(capture, first);
    const Collective& b = callOf(capture, second);
    if (a.kind && b.kind && a.kind != b.kind)
        return false;
    if (a.dtype != kNoText && b.dtype != kNoText && textOf(capture, first)[a.dtype] != textOf(capture, second)[b.dtype])
        return false;
    const bool sizesBind =
        a.bytes && b.bytes && !a.bytesInferred && !b.bytesInferred && a.kind != CollectiveKind::AllToAll;
    return !sizesBind || a.bytes == b.bytes;
}

Nanos runTimeOf(const Collective& call)
{
    return call.kind == CollectiveKind::SendRecv && call.work ? lengthOf(call.run) : *call.duration;
}

bool staysOpenOnCaller(const Collective& call)
{
    return call.work && call.call && !call.work->onGpu && call.work->track == call.call->track;
}

bool shareAClock(const Rank& a, const Rank& b)
{
    return !a.host.empty() && a.host != "localhost" && a.host == b.host;
}

std::optional<std::uint32_t> indexOfRank(const Capture& capture, int number)
{
    const auto rank = std::ranges::lower_bound(capture.ranks, number, {},
                                               [](const Rank& other) { return other.number.value_or(INT32_MAX); });
    if (rank == capture.ranks.end() || rank->number != number)
        return std::nullopt;
    return rank - capture.ranks.begin();
}

std::string CollectiveFault::place() const
{
    return fmt::format("collective {} of {}{}", sequence,
                       group.empty() ? "a group that the trace does not name" : "group " + group,
                       step ? fmt::format(", in step {}", *step) : "");
}

std::optional<Nanos> Matching::waitOf(const Capture& capture, CallId id) const
{
    const Match* match = matchOf(id);
    if (!match || !match->transfer)
        return std::nullopt;
    const Collective& call = callOf(capture, id);
    if (staysOpenOnCaller(call))
        return std::clamp<Nanos>(*call.duration - *match->transfer, 0, held[id.rank][id.index]);
    return *call.duration - *transferOf(capture, id);
}

std::optional<Nanos> Matching::transferOf(const Capture& capture, CallId id) const
{
    const Match* match = matchOf(id);
    if (!match || !match->transfer)
        return std::nullopt;
    const Collective& call = callOf(capture, id);
    const Nanos runTime = runTimeOf(call);
    if (*match->transfer >= runTime)
        return call.duration;
    const double share = static_cast<double>(*call.duration) / static_cast<double>(runTime);
    return std::llround(static_cast<double>(*match->transfer) * share);
}

Matching matchCollectives(const Capture& capture, const Progress& progress)
{
    Matching matching;
    std::map<std::string_view, GroupCalls> groups;
    for (std::uint32_t rank = 0; rank < capture.ranks.size(); ++rank) {
        const RankCollectives& table = capture.ranks[rank].collectives;
        matching.matchIndices.emplace_back(table.calls.size(), UINT32_MAX);
        const std::optional<RankDigest>& digest = capture.ranks[rank].digest;
        matching.held.push_back(digest ? digest->held : heldByCall(capture, capture.ranks[rank], progress));
        matching.held.back().resize(table.calls.size());
        for (std::uint32_t row = 0; row < table.calls.size(); ++row) {
            const Collective& call = table.calls[row];
            const ProcessGroup& group = table.groups[call.group];
            // How many kernels are left over from before the recording differs from rank to rank.
            const bool isLeftOver = !call.call && !call.sequence && call.work && call.work->onGpu;
            // A kernel of a graph that is named SendRecv may be either an all-to-all or a send.
            if (call.kind != CollectiveKind::SendRecv && !isLeftOver && call.groupSize != 1 && !group.key.empty())
                groups[group.key][rank].push_back(row);
        }
    }
    const std::vector<MemberFacts> members = memberFactsOf(capture, progress);
    for (const auto& [key, calls] : groups) {
        progress.throwIfCancelled();
        if (groupOf(capture, {calls.begin()->first, calls.begin()->second[0]}).name.empty())
            matchUnnamedGroups(capture, calls, progress, matching);
        else
            matchGroup(capture, members, calls, progress, matching);
    }
    pairSendsWithReceives(capture, progress, matching);
    std::ranges::stable_sort(matching.matches, {}, [&](const Match& match) {
        return std::pair(callOf(capture, match.calls[0]).step, std::ranges::max(match.calls, {}, &CallId::index).index);
    });
    std::ranges::stable_sort(matching.faults, {}, &CollectiveFault::step);
    timeSynchronisingMatches(capture, matching);
    matching.clocks = compareClocks(capture, matching.matches);
    timeOtherMatches(capture, matching);
    markInherited(capture, matching.matches);
    for (std::uint32_t index = 0; index < matching.matches.size(); ++index) {
        for (const CallId call : matching.matches[index].calls)
            matching.matchIndices[call.rank][call.index] = index;
    }
    matching.missingRanks = absentRanks(capture);
    return matching;
}

std::string describeCall(const Capture& capture, CallId id)
{
    const Collective& call = callOf(capture, id);
    const std::string name(call.kind ? collectiveName(*call.kind) : textOf(capture, id)[call.op]);
    return call.bytes > 0 ? name + " of " + formatWeight(*call.bytes, Unit::Size) : name;
}

std::string describeRanks(const Capture& capture, const std::vector<std::uint32_t>& ranks)
{
    std::vector<int> numbers;
    numbers.reserve(ranks.size());
    for (const std::uint32_t rank : ranks)
        numbers.push_back(capture.ranks[rank].number.value_or(static_cast<int>(rank)));
    return describeRanks(std::move(numbers));
}

} // namespace ringfire
