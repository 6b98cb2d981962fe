#include "core/analysis/hangs/flight_groups.h"

#include "core/base/limits.h"

namespace ringfire {

const FlightPlace* FlightMember::find(std::int64_t sequence) const
{
    const auto found = std::ranges::lower_bound(collectives, sequence, {},
                                                [](const FlightPlace& place) { return place.call->sequence; });
    return found != collectives.end() && found->call->sequence == sequence ? &*found : nullptr;
}

std::optional<int> JoinedGroup::peerOf(const FlightCall& call) const
{
    if (call.peer && std::cmp_less(*call.peer, shown->ranks.size()))
        return shown->ranks[*call.peer];
    return shown->isDefault() ? call.peer : std::nullopt;
}

JoinedDumps::JoinedDumps(const Capture& capture, const Progress& progress)
{
    int world = 0;
    std::vector<std::uint32_t> unnumbered;
    for (std::uint32_t index = 0; index < capture.ranks.size(); ++index) {
        if (const Rank& rank = capture.ranks[index]; rank.flight) {
            if (rank.flight->isCutShort)
                world = std::max(world, rank.number.value_or(-1) + 1);
            else if (rank.number)
                ranks[*rank.number] = {index, rank.flight.get()};
            else
                unnumbered.push_back(index);
            world = std::max(world, rank.flight->fewestRanks);
        }
    }
    if (ranks.empty() && unnumbered.size() == 1)
        ranks[kUnknownRank] = {unnumbered[0], capture.ranks[unnumbered[0]].flight.get()};
    else
        guessRanks(capture, std::move(unnumbered));
    world = std::min(std::max(world, capture.worldSize.value_or(0)), limits::kMostRanks);
    for (int rank = 0; rank < world && !ranks.contains(kUnknownRank); ++rank) {
        if (!ranks.contains(rank))
            missing.push_back(rank);
    }
    joinGroups();
    for (const auto& [number, rank] : ranks) {
        progress.throwIfCancelled();
        std::vector<FlightMember*> members;
        members.reserve(rank.groups.size());
        for (const std::size_t group : rank.groups)
            members.push_back(&groups[group].members[number]);
        for (const FlightCall& call : rank.record->calls) {
            FlightMember& member = *members[call.group];
            (call.isPeerToPeer() ? member.peerCalls : member.collectives).push_back(rank.placeOf(call));
            groups[rank.groups[call.group]].hasPeerCalls |= call.isPeerToPeer();
        }
    }
    for (JoinedGroup& group : groups) {
        progress.throwIfCancelled();
        listMembers(group);
        measure(group);
    }
}

/// Each takes the lowest free rank that its groups allow, and those with the least choice go first. Dumps that list
/// the same groups may thus trade ranks, which changes nothing but their numbers.
void JoinedDumps::guessRanks(const Capture& capture, std::vector<std::uint32_t> unnumbered)
{
    const auto isFree = [&](int rank) { return !ranks.contains(rank); };
    std::ranges::stable_sort(unnumbered, {}, [&](std::uint32_t index) {
        const std::size_t choices = capture.ranks[index].flight->possibleRanks.size();
        return choices == 0 ? SIZE_MAX : choices;
    });
    int lowest = 0;
    for (const std::uint32_t index : unnumbered) {
        const FlightRecord& record = *capture.ranks[index].flight;
        while (!isFree(lowest))
            ++lowest;
        const auto allowed = std::ranges::find_if(record.possibleRanks, isFree);
        ranks[allowed != record.possibleRanks.end() ? *allowed : lowest] = {index, &record, {}, true};
    }
}

/// A group is its name and its ranks, since groups that were split from one parent may share a name.
void JoinedDumps::joinGroups()
{
    std::map<std::string_view, std::vector<std::size_t>> byName;
    for (const bool listed : {true, false}) {
        for (auto& [number, rank] : ranks) {
            rank.groups.resize(rank.record->groups.size());
            for (std::size_t index = 0; index < rank.groups.size(); ++index) {
                const FlightGroup& own = rank.record->groups[index];
                if (own.ranks.empty() == listed)
                    continue;
                std::vector<std::size_t>& namesakes = byName[own.name];
                const auto fits = [&, self = number](std::size_t other) {
                    const std::vector<int>& list = groups[other].shown->ranks;
                    if (groups[other].members.contains(self))
                        return false;
                    if (listed)
                        return list == own.ranks;
                    return groups[other].comparable == own.comparable
                        && (list.empty() || std::ranges::count(list, self) > 0);
                };
                const auto found = std::ranges::find_if(namesakes, fits);
                rank.groups[index] = found != namesakes.end() ? *found : groups.size();
                if (found == namesakes.end()) {
                    namesakes.push_back(groups.size());
                    groups.push_back({&own});
                }
                groups[rank.groups[index]].members[number].own = &own;
                groups[rank.groups[index]].comparable &= own.comparable;
            }
        }
    }
}

void JoinedDumps::listMembers(JoinedGroup& group) const
{
    group.knowsMembers = !ranks.contains(kUnknownRank) && (group.shown->isDefault() || !group.shown->ranks.empty());
    if (!group.knowsMembers)
        return;
    if (group.shown->ranks.empty()) {
        group.missing = missing;
        for (const auto& [number, rank] : ranks)
            group.members.try_emplace(number);
    }
    for (const int number : group.shown->ranks) {
        if (ranks.contains(number))
            group.members.try_emplace(number);
        else
            group.missing.push_back(number);
    }
}

void JoinedDumps::measure(JoinedGroup& group) const
{
    for (auto& [number, member] : group.members) {
        const FlightRecord& record = *ranks.at(number).record;
        std::ranges::stable_sort(member.collectives, {}, [](const FlightPlace& place) { return place.call->sequence; });
        for (const FlightPlace& place : member.collectives) {
            member.entered = place.call->sequence;
            if (place.call->finished && record.finishedMeansSuccess)
                member.completed = place.call->sequence;
        }
        // The status is all that tells of calls which have left the buffer, but sends and receives spoil it.
        if (member.own && !group.hasPeerCalls && member.own->lastEnqueued) {
            if (record.finishedMeansSuccess && member.entered == member.own->lastEnqueued
                && member.own->lastCompleted <= member.entered)
                member.completed = std::max(member.completed, member.own->lastCompleted);
            if (!member.entered)
                member.entered = member.own->lastEnqueued;
        }
        if (!member.entered && record.isWhole)
            member.entered = 0;
    }
}

} // namespace ringfire
