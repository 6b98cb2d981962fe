#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/import/trace/collective_draft.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// The groups of the trace's header that a backend serves, in the order they were made.
std::vector<std::uint32_t> groupsServedBy(const std::vector<ProcessGroup>& groups, std::string_view backend)
{
    std::vector<std::uint32_t> found;
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
        if (!groups[i].name.empty()
            && (groups[i].backends.empty() || contains(groups[i].backends, backend == "rccl" ? "nccl" : backend)))
            found.push_back(i);
    }
    return found;
}

bool ranOnGlooThread(const Collective& call)
{
    return call.work && !call.work->onGpu && (!call.call || call.call->track != call.work->track);
}

/// A group of Gloo starts two threads, one after the other. Numbers each thread by its pair.
std::map<std::uint32_t, std::size_t> pairGlooThreads(const Rank& rank, const std::vector<std::int64_t>& threadIds)
{
    std::map<std::int64_t, std::uint32_t> byId;
    for (const Collective& call : rank.collectives.calls) {
        if (ranOnGlooThread(call))
            byId[threadIds[call.work->track]] = call.work->track;
    }
    const std::vector<std::pair<std::int64_t, std::uint32_t>> threads(byId.begin(), byId.end());
    const auto adjacent = [&](std::size_t i) {
        return i + 1 < threads.size() && threads[i].first == threads[i + 1].first - 1;
    };
    std::map<std::uint32_t, std::size_t> pairs;
    for (std::size_t i = 0, pair = 0; i < threads.size(); ++i, ++pair) {
        pairs[threads[i].second] = pair;
        if (i + 1 < threads.size() && (adjacent(i) || !adjacent(i + 1)))
            pairs[threads[++i].second] = pair;
    }
    return pairs;
}

/// The pairs are in the order of their groups, but a group that was not used has none in the trace. So a
/// pair's group is known if it is the same in the earliest assignment that fits the sizes and in the latest.
std::vector<std::optional<std::uint32_t>> groupsOfPairs(const RankCollectives& table,
                                                        const std::map<std::uint32_t, std::size_t>& pairs)
{
    std::vector<std::optional<int>> sizes;
    for (const auto& [thread, pair] : pairs)
        sizes.resize(std::max(sizes.size(), pair + 1));
    for (const Collective& call : table.calls) {
        if (ranOnGlooThread(call) && call.groupSize && pairs.contains(call.work->track))
            sizes[pairs.at(call.work->track)] = call.groupSize;
    }
    std::vector<std::uint32_t> candidates = groupsServedBy(table.groups, "gloo");
    const auto assign = [&] {
        std::vector<std::optional<std::uint32_t>> chosen;
        auto next = candidates.begin();
        for (const std::optional<int> size : sizes) {
            next = std::find_if(next, candidates.end(),
                                [&](std::uint32_t i) { return !size || table.groups[i].size == size; });
            chosen.push_back(next == candidates.end() ? std::nullopt : std::optional(*next++));
        }
        return chosen;
    };
    std::vector<std::optional<std::uint32_t>> earliest = assign();
    std::ranges::reverse(candidates);
    std::ranges::reverse(sizes);
    const std::vector<std::optional<std::uint32_t>> latest = assign();
    for (std::size_t i = 0; i < earliest.size(); ++i) {
        if (earliest[i] != latest[latest.size() - 1 - i])
            earliest[i].reset();
    }
    return earliest;
}

void completeGroup(ProcessGroup& group, std::optional<int> worldSize)
{
    if (group.description == "undefined")
        group.description.clear();
    if (!group.size && !group.ranks.empty())
        group.size = static_cast<int>(group.ranks.size());
    if (group.ranks.empty() && group.size && group.size == worldSize && group.size <= limits::kMostRanks)
        group.ranks = GroupRanks::ofWorld(*group.size);
    // Older versions number groups within a rank, so the name alone does not tell them apart.
    if (group.key.empty())
        group.key = group.ranks.empty() ? group.name : fmt::format("{} from {}", group.name, group.ranks.lowest());
}

} // namespace

void inferGroups(Rank& rank, const std::vector<std::int64_t>& threadIds, std::optional<int> worldSize)
{
    RankCollectives& table = rank.collectives;
    const std::map<std::uint32_t, std::size_t> pairs = pairGlooThreads(rank, threadIds);
    const std::vector<std::optional<std::uint32_t>> pairGroups = groupsOfPairs(table, pairs);
    std::map<StringId, std::vector<std::uint32_t>> served;
    std::map<std::uint32_t, std::size_t> streamOrder;
    std::map<StringId, std::string> lastLanes;
    std::map<std::string, std::uint32_t> unnamed;

    // Calls that belong together although their group is unknown: each group of NCCL has a stream of its own.
    const auto laneOf = [&](const Collective& call) -> std::string {
        if (ranOnGlooThread(call) && pairs.contains(call.work->track))
            return table.groups.size() > unnamed.size() ? fmt::format("threads {}", pairs.at(call.work->track))
                                                        : "threads";
        // An all-to-all of nothing has no kernel, although it may have one on other ranks.
        if (!call.work && lastLanes.contains(call.op))
            return lastLanes[call.op];
        if (!call.work || !call.work->onGpu || !call.call)
            return {};
        if (call.phase == Phase::Unknown)
            return "graphs";
        const std::size_t order = streamOrder.try_emplace(call.work->track, streamOrder.size()).first->second;
        lastLanes[call.op] = fmt::format("stream {}", order);
        return lastLanes[call.op];
    };
    const auto groupOf = [&](const Collective& call) {
        if (!served.contains(call.backend))
            served[call.backend] = groupsServedBy(table.groups, table.text[call.backend]);
        const std::vector<std::uint32_t>& candidates = served[call.backend];
        // Without a header, the only group that other calls name may be one of several.
        const auto isSurelyTheOnly = [&](const ProcessGroup& group) {
            return !group.backends.empty() || !worldSize || !group.size || group.size == worldSize;
        };
        if (candidates.size() == 1 && isSurelyTheOnly(table.groups[candidates[0]])
            && (!call.groupSize || call.groupSize == table.groups[candidates[0]].size))
            return candidates[0];
        if (ranOnGlooThread(call) && pairs.contains(call.work->track) && pairGroups[pairs.at(call.work->track)])
            return *pairGroups[pairs.at(call.work->track)];
        const auto [entry, added] = unnamed.try_emplace(laneOf(call), table.groups.size());
        if (added)
            table.groups.emplace_back().key = entry->first.empty() ? "" : '?' + entry->first;
        if (call.groupSize)
            table.groups[entry->second].size = call.groupSize;
        return entry->second;
    };
    for (Collective& call : table.calls) {
        if (call.groupInferred)
            call.group = groupOf(call);
    }
    for (ProcessGroup& group : table.groups)
        completeGroup(group, worldSize);
    for (Collective& call : table.calls) {
        if (const ProcessGroup& group = table.groups[call.group]; !call.groupSize && !group.key.empty())
            call.groupSize = group.size;
    }
}

} // namespace ringfire
