#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/collectives/majority.h"
#include "core/analysis/hangs/flight_groups.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

using RankCalls = std::vector<std::pair<int, FlightPlace>>;

std::string_view mismatchedPart(FlightFault fault)
{
    switch (fault) {
    case FlightFault::OperationMismatch: return "operation";
    case FlightFault::DtypeMismatch: return "dtype";
    default: return "size";
    }
}

/// The count that must be the same on every rank. The chunks of an all-gather may differ, but not the whole.
std::optional<std::int64_t> bindingElements(const FlightCall& call)
{
    using enum CollectiveKind;
    if (!call.kind || call.kind == AllToAll)
        return std::nullopt;
    if (call.kind == Gather)
        return call.elementsIn;
    if (call.kind == Scatter)
        return call.elementsOut;
    return std::max(call.elementsIn, call.elementsOut);
}

/// What is unknown differs from nothing.
std::optional<FlightFault> plainDifferenceOf(const FlightCall& a, const FlightCall& b)
{
    if (a.kind && b.kind && a.kind != b.kind)
        return FlightFault::OperationMismatch;
    if (!a.dtype.empty() && !b.dtype.empty() && a.dtype != b.dtype)
        return FlightFault::DtypeMismatch;
    if (bindingElements(a) && bindingElements(b) && bindingElements(a) != bindingElements(b))
        return FlightFault::SizeMismatch;
    return std::nullopt;
}

/// The index in `a` of the first part that differs from its fellow in `b`, and how. Parts are counted from an end that
/// both dumps hold.
std::optional<std::pair<std::size_t, FlightFault>> differingPart(const FlightParts& a, const FlightParts& b)
{
    const bool fromFirst = a.hasFirst && b.hasFirst;
    if (!fromFirst && !(a.hasLast && b.hasLast))
        return std::nullopt;
    const std::size_t shared = std::min(a.calls.size(), b.calls.size());
    const std::size_t firstOfA = fromFirst ? 0 : a.calls.size() - shared;
    const std::size_t firstOfB = fromFirst ? 0 : b.calls.size() - shared;
    for (std::size_t i = 0; i < shared; ++i) {
        if (const auto fault = plainDifferenceOf(a.calls[firstOfA + i], b.calls[firstOfB + i]))
            return std::pair(firstOfA + i, *fault);
    }
    return std::nullopt;
}

std::optional<FlightFault> differenceOf(const FlightCall& a, const FlightCall& b)
{
    if (!a.parts || !b.parts)
        return plainDifferenceOf(a, b);
    if (const auto part = differingPart(*a.parts, *b.parts))
        return part->second;
    const bool seesAll = a.parts->hasFirst && a.parts->hasLast && b.parts->hasFirst && b.parts->hasLast;
    if (seesAll && a.parts->calls.size() != b.parts->calls.size())
        return FlightFault::SizeMismatch;
    return std::nullopt;
}

/// Of a coalesced call, what sets it apart from `other`.
std::string describeAgainst(const FlightCall& call, const FlightCall& other)
{
    if (!call.parts || !other.parts)
        return describeFlightCall(call);
    const std::vector<FlightCall>& parts = call.parts->calls;
    if (const auto part = differingPart(*call.parts, *other.parts))
        return fmt::format("{} as part {} of {}", describeFlightCall(parts[part->first]), part->first + 1,
                           parts.size());
    return fmt::format("{} in {}", describeFlightCall(call), formatCount(parts.size(), "part"));
}

/// The minority is at fault or, in a tie, all.
FlightMismatch blameMinority(RankCalls calls)
{
    constexpr std::size_t kMostCamps = 64;
    constexpr std::size_t kMostShown = 4;
    struct Camp {
        FlightPlace place;
        std::vector<int> ranks;
    };
    std::vector<Camp> camps;
    for (const auto& [rank, place] : calls) {
        const auto camp = std::ranges::find_if(
            camps, [&, call = place.call](const Camp& other) { return !differenceOf(*other.place.call, *call); });
        if (camp != camps.end())
            camp->ranks.push_back(rank);
        else if (camps.size() < kMostCamps)
            camps.push_back({place, {rank}});
        else
            camps.back().ranks.push_back(rank);
    }
    const auto sizeOf = [](const Camp& camp) { return camp.ranks.size(); };
    std::ranges::stable_sort(camps, std::greater(), sizeOf);
    const Camp* majority = majorityOf(camps, sizeOf);
    FlightCause cause{differenceOf(*camps[0].place.call, *camps[1].place.call).value_or(FlightFault::SizeMismatch)};
    cause.place = camps[1].place;
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < camps.size(); ++i) {
        const FlightCall& call = *camps[i].place.call;
        if (&camps[i] != majority)
            cause.ranks.insert(cause.ranks.end(), camps[i].ranks.begin(), camps[i].ranks.end());
        const FlightCall& other = *camps[i == 0 ? 1 : 0].place.call;
        if (i < kMostShown)
            parts.insert(parts.begin(),
                         describeRanks(camps[i].ranks) + " called " + describeAgainst(call, other)
                             + describeSite(call));
    }
    std::ranges::sort(cause.ranks);
    const FlightCall& call = *cause.place.call;
    const std::string where = call.isPeerToPeer() ? "a send" : fmt::format("collective #{}", call.sequence);
    const std::string_view differ =
        cause.ranks.size() == 1 ? "differs from the others in" : "differ from the others in";
    cause.headline = fmt::format("{} {} the {} of {}.", ranksAsSubject(cause.ranks), majority ? differ : "disagree on",
                                 mismatchedPart(cause.fault), where);
    cause.detail = fmt::format("In group {}, {}.", cause.place.group->label(), join(parts, ", where "));
    return {std::move(cause), std::move(calls)};
}

std::optional<FlightMismatch> firstCollectiveMismatch(const JoinedGroup& group, std::size_t& compared)
{
    struct Slot {
        const FlightCall* first = nullptr;
        std::size_t calls = 0, measured = 0;
        std::int64_t sent = 0, received = 0;
        bool differs = false;
    };
    absl::flat_hash_map<std::int64_t, Slot> slots;
    for (const auto& [rank, member] : group.members) {
        for (const FlightPlace& place : member.collectives) {
            const FlightCall& call = *place.call;
            if (member.find(call.sequence) != &place)
                continue;
            Slot& slot = slots[call.sequence];
            slot.first = slot.first ? slot.first : &call;
            slot.differs |= differenceOf(*slot.first, call).has_value();
            compared += ++slot.calls == 2 ? 1 : 0;
            if (call.kind == CollectiveKind::AllToAll && call.elementsIn && call.elementsOut
                && member.completed < call.sequence) {
                ++slot.measured;
                slot.sent += *call.elementsIn;
                slot.received += *call.elementsOut;
            }
        }
    }
    std::optional<std::int64_t> first;
    for (const auto& [sequence, slot] : slots) {
        const bool seesAll = group.knowsMembers && group.missing.empty() && slot.measured == group.members.size();
        if (slot.differs || (seesAll && slot.measured > 1 && slot.sent != slot.received))
            first = std::min(first.value_or(sequence), sequence);
    }
    if (!first)
        return std::nullopt;
    RankCalls calls;
    for (const auto& [rank, member] : group.members) {
        if (const FlightPlace* place = member.find(*first))
            calls.emplace_back(rank, *place);
    }
    const Slot& slot = slots[*first];
    if (slot.differs)
        return blameMinority(std::move(calls));
    const FlightPlace place = calls[0].second;
    return FlightMismatch{{FlightFault::SizeMismatch,
                           {},
                           place,
                           fmt::format("The sizes of alltoall #{} do not add up.", *first),
                           fmt::format("In group {}, the ranks send {} elements in all and expect {}. A dump has no "
                                       "splits, so it does not show whose are wrong.",
                                       place.group->label(), formatCount(slot.sent), formatCount(slot.received))},
                          std::move(calls)};
}

/// Each rank numbers its sends and receives for itself, so they pair only by order: from the start of the job if
/// both dumps reach back to it, and else only where both ranks are held up.
std::optional<FlightMismatch> firstPeerMismatch(const JoinedDumps& dumps, const JoinedGroup& group)
{
    std::map<std::pair<int, int>, std::array<std::vector<FlightPlace>, 2>> links; // sends and receives
    for (const auto& [rank, member] : group.members) {
        const FlightRecord& record = *dumps.ranks.at(rank).record;
        const auto oldest = std::ranges::find(record.calls, false, &FlightCall::finished);
        for (const FlightPlace& place : member.peerCalls) {
            const FlightCall& call = *place.call;
            const std::optional<int> peer = group.peerOf(call);
            if (!peer || !group.members.contains(*peer) || call.role == PeerRole::None)
                continue;
            const bool isHeldUp = !call.finished && oldest->isPeerToPeer() && oldest->group == call.group
                && oldest->sequence == call.sequence;
            const bool sends = call.role == PeerRole::Send;
            if (isHeldUp || (record.isWhole && dumps.ranks.at(*peer).record->isWhole))
                links[sends ? std::pair(rank, *peer) : std::pair(*peer, rank)][sends ? 0 : 1].push_back(place);
        }
    }
    for (const auto& [ends, sides] : links) {
        for (std::size_t i = 0; i < std::min(sides[0].size(), sides[1].size()); ++i) {
            if (differenceOf(*sides[0][i].call, *sides[1][i].call))
                return blameMinority({{ends.first, sides[0][i]}, {ends.second, sides[1][i]}});
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<FlightMismatch> findMismatches(const JoinedDumps& dumps, std::size_t& compared, const Progress& progress)
{
    std::vector<FlightMismatch> mismatches;
    for (const JoinedGroup& group : dumps.groups) {
        progress.throwIfCancelled();
        if (auto found = group.comparable ? firstCollectiveMismatch(group, compared) : std::nullopt)
            mismatches.push_back(std::move(*found));
        if (auto found = group.hasPeerCalls ? firstPeerMismatch(dumps, group) : std::nullopt)
            mismatches.push_back(std::move(*found));
    }
    std::ranges::stable_sort(mismatches, {}, [](const FlightMismatch& one) { return one.cause.place.call->created; });
    return mismatches;
}

} // namespace ringfire
