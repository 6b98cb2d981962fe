#include "core/runs/replay_groups.h"

#include "core/analysis/job/collective_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace ringfire {
namespace {

constexpr int kMostReplayedRanks = 65'536;

/// In rising order. Empty if they are unknown, or cannot be those of a group of this job.
std::vector<int> membersOfRow(const CollectiveRow& row, int worldSize)
{
    std::vector<int> ranks;
    if (row.group && row.groupSize <= worldSize && row.groupSize == std::ssize(row.group->ranks)) {
        for (std::size_t i = 0; i < row.group->ranks.size(); ++i)
            ranks.push_back(row.group->ranks[i]);
    } else if (row.groupSize.value_or(worldSize) == worldSize) {
        ranks.resize(static_cast<std::size_t>(worldSize));
        std::iota(ranks.begin(), ranks.end(), 0);
    }
    std::ranges::sort(ranks);
    if (ranks.empty() || ranks.back() >= worldSize || std::ranges::adjacent_find(ranks) != ranks.end())
        return {};
    return ranks;
}

struct GroupingDraft {
    GroupingCalls found;
    std::string description;
    std::set<int> taken;

    [[nodiscard]] bool hasRoomFor(const TracedGroupCalls& group) const
    {
        return description == group.description && found.grouping.groups[0].size() == group.ranks.size()
            && std::ranges::none_of(group.ranks, [&](int rank) { return taken.contains(rank); });
    }
};

} // namespace

std::vector<TracedGroupCalls> groupCallsOf(const std::vector<CollectiveRow>& table, std::optional<int> worldSize)
{
    if (!(worldSize > 0) || worldSize > kMostReplayedRanks)
        return {};
    std::vector<TracedGroupCalls> all;
    std::map<std::tuple<const ProcessGroup*, std::optional<int>, CollectiveKind, bool>, std::size_t> places;
    for (const CollectiveRow& row : table) {
        const bool isBarrier = row.kind == CollectiveKind::Barrier;
        if (!row.kind || (!isBarrier && row.bytes.value_or(0) <= 0))
            continue;
        const bool onCpus = row.backend == "gloo";
        const auto [place, isNew] = places.try_emplace({row.group, row.groupSize, *row.kind, onCpus}, all.size());
        if (isNew)
            all.push_back({membersOfRow(row, *worldSize), row.group ? row.group->description : "", onCpus, *row.kind});
        all[place->second].sizes.emplace_back(isBarrier ? 0 : *row.bytes, benchmarkTypeName(row.dtype));
    }
    return all;
}

std::vector<GroupingCalls> groupingsOf(const Recording& recording, bool onCpus)
{
    std::vector<GroupingDraft> drafts;
    std::map<std::vector<int>, std::size_t> places;
    for (const TracedGroupCalls& group : recording.groups) {
        if (group.onCpus != onCpus)
            continue;
        if (group.ranks.empty())
            return {};
        const auto [place, isNew] = places.try_emplace(group.ranks, 0);
        if (isNew) {
            const auto fits = [&](const GroupingDraft& draft) { return draft.hasRoomFor(group); };
            place->second = static_cast<std::size_t>(std::ranges::find_if(drafts, fits) - drafts.begin());
            if (place->second == drafts.size())
                drafts.push_back({{}, group.description});
            drafts[place->second].found.grouping.groups.push_back(group.ranks);
            drafts[place->second].taken.insert(group.ranks.begin(), group.ranks.end());
        }
        drafts[place->second].found.calls.push_back(&group);
    }
    std::vector<GroupingCalls> all;
    std::set<std::string> names;
    for (GroupingDraft& draft : drafts) {
        Grouping& grouping = draft.found.grouping;
        std::ranges::sort(grouping.groups);
        if (const auto size = std::ssize(grouping.groups[0]); size != recording.worldSize) {
            const bool isDescribed = !draft.description.empty() && draft.description != "undefined";
            const std::string name = isDescribed ? draft.description : fmt::format("groups of {}", size);
            grouping.name = name;
            for (int number = 2; !names.insert(grouping.name).second; ++number)
                grouping.name = fmt::format("{} ({})", name, number);
        }
        all.push_back(std::move(draft.found));
    }
    return all;
}

} // namespace ringfire
