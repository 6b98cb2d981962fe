#include "core/analysis/collectives/sibling_groups.h"

#include "core/analysis/collectives/call_alignment.h"

#include <algorithm>
#include <ranges>

namespace ringfire {
namespace {

/// Ranks that are taken for one group, each with its shift against the first.
using FoundGroup = std::vector<std::pair<const RankCalls*, std::ptrdiff_t>>;

std::optional<int> recordedSizeOf(const Capture& capture, const RankCalls& calls)
{
    return groupOf(capture, {calls.first, calls.second[0]}).size;
}

/// Of the groups that a rank's header lists and that `counts` takes: nothing if there is none, and else whether one
/// holds the other rank.
std::optional<bool> listedTogether(const Rank& rank, const Rank& other, auto counts)
{
    std::optional<bool> together;
    for (const ProcessGroup& group : rank.collectives.groups) {
        if (group.ranks.size() > 1 && !group.name.empty() && counts(std::ssize(group.ranks)))
            together = together.value_or(false) || (other.number && group.ranks.placeOf(*other.number));
    }
    return together;
}

class GroupFinder {
public:
    GroupFinder(const Capture& capture, const Progress& progress)
        : m_capture(capture)
        , m_progress(progress)
    {
    }

    [[nodiscard]] std::vector<FoundGroup> find(const GroupCalls& calls) const
    {
        std::vector<FoundGroup> simultaneous;
        for (const RankCalls& rank : calls)
            join({{&rank, 0}}, simultaneous, false);
        // The ranks of a host whose clock is off have so far met only each other.
        std::vector<FoundGroup> groups;
        for (FoundGroup& part : simultaneous)
            join(std::move(part), groups, true);
        return groups;
    }

private:
    /// Adds `part` to a group that it fits, or else as a new one. The ranks of a group are neighbours or lie a small
    /// stride apart, so only the newest groups are tried.
    void join(FoundGroup part, std::vector<FoundGroup>& groups, bool acrossClocks) const
    {
        const std::size_t mostTried = acrossClocks ? 8 : 16;
        for (FoundGroup& group : std::views::reverse(std::span(groups).last(std::min(groups.size(), mostTried)))) {
            m_progress.throwIfCancelled();
            const std::optional<CallAlignment> alignment = align(*group[0].first, *part[0].first, acrossClocks);
            if (!alignment)
                continue;
            for (const auto& [rank, shift] : part)
                group.emplace_back(rank, shift + alignment->shift);
            return;
        }
        groups.push_back(std::move(part));
    }

    [[nodiscard]] std::optional<CallAlignment> align(const RankCalls& first, const RankCalls& other,
                                                     bool acrossClocks) const
    {
        const Rank& a = m_capture.ranks[first.first];
        const Rank& b = m_capture.ranks[other.first];
        const std::optional<int> size = recordedSizeOf(m_capture, first);
        if (listedTogether(a, b, [&](std::ptrdiff_t members) { return members == size; }) == false)
            return std::nullopt;
        if (!acrossClocks)
            return alignSimultaneous(m_capture, first, other);
        // Two stages that do the same work one after the other look like one group on two clocks.
        const auto isPart = [&](std::ptrdiff_t members) { return members != m_capture.worldSize; };
        if (!size && listedTogether(a, b, isPart) == false)
            return std::nullopt;
        return alignAcrossClocks(m_capture, first, other);
    }

    const Capture& m_capture;
    const Progress& m_progress;
};

void addMatchesOf(const Capture& capture, FoundGroup group, const Progress& progress, Matching& out)
{
    std::ranges::sort(group, {}, [](const auto& member) { return member.first->first; });
    std::map<std::ptrdiff_t, Match> matches;
    for (const auto& [calls, shift] : group) {
        progress.throwIfCancelled();
        for (std::ptrdiff_t i = 0; i < std::ssize(calls->second); ++i)
            matches[i + shift].calls.push_back({calls->first, calls->second[i]});
    }
    for (auto& entry : matches) {
        Match& match = entry.second;
        // After a disagreement the order means nothing.
        if (!std::ranges::all_of(match.calls, [&](CallId call) { return callsAgree(capture, match.calls[0], call); }))
            return;
        if (match.calls.size() > 1)
            out.matches.push_back(std::move(match));
    }
}

} // namespace

void matchUnnamedGroups(const Capture& capture, const GroupCalls& calls, const Progress& progress, Matching& out)
{
    for (FoundGroup& group : GroupFinder(capture, progress).find(calls)) {
        // More ranks than the calls' own group size are several groups that nothing tells apart.
        const std::optional<int> size = recordedSizeOf(capture, *group[0].first);
        if (!size || std::ssize(group) <= *size)
            addMatchesOf(capture, std::move(group), progress, out);
    }
}

} // namespace ringfire
