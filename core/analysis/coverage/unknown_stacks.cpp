#include "core/analysis/coverage/unknown_stacks.h"

#include "core/import/common/engine_markers.h"
#include "core/model/frame_view.h"

#include <algorithm>
#include <unordered_map>

namespace ringfire {
namespace {

struct Coverage {
    Weight unknown = 0;
    Weight all = 0;
};

std::vector<Coverage> coverageByFrame(const Scene& scene)
{
    const CallTree& tree = scene.capture().tree;
    std::vector<Coverage> before(tree.size() + 1);
    for (std::size_t node = 0; node < tree.size(); ++node) {
        const Weight weight = (*scene.weights)[node];
        const bool isUnknown = scene.verdicts->winner(toId<NodeId>(node)) == scene.verdicts->noRule();
        before[node + 1] = {before[node].unknown + (isUnknown ? weight : 0), before[node].all + weight};
    }
    std::vector<Coverage> coverage(scene.capture().frames.size());
    std::vector<std::size_t> countedUntil(coverage.size());
    for (std::size_t node = 1; node < tree.size(); ++node) {
        const std::size_t frame = toIndex(tree.frame(toId<NodeId>(node)));
        if (node < countedUntil[frame])
            continue;
        const std::size_t end = countedUntil[frame] = toIndex(tree.subtreeEnd(toId<NodeId>(node)));
        coverage[frame].unknown += before[end].unknown - before[node].unknown;
        coverage[frame].all += before[end].all - before[node].all;
    }
    return coverage;
}

bool saysWhatWorkIs(const Frame& frame)
{
    const bool isPlaceholder = frame.name.starts_with('[') && frame.name.ends_with(']');
    return !isPlaceholder && frame.kind != FrameKind::Runtime && !frame.name.starts_with("ProfilerStep")
        && !isMarkerFrame(frame) && isShown(frame, FrameView::Tidy);
}

} // namespace

std::vector<UnknownGroup> groupUnknown(const Scene& scene, const Progress& progress)
{
    constexpr std::size_t kMostGroups = 50;
    constexpr std::size_t kMostStacks = 10;
    const CallTree& tree = scene.capture().tree;
    const Weights& weights = *scene.weights;
    const std::vector<Coverage> coverage = coverageByFrame(scene);

    // Frames of no merit tie, and a tie goes to the innermost.
    std::vector<Weight> merit(coverage.size());
    for (std::size_t frame = 1; frame < coverage.size(); ++frame) {
        const auto [unknown, all] = coverage[frame];
        if (unknown == 0 || !saysWhatWorkIs(scene.capture().frames[toId<FrameId>(frame)]))
            merit[frame] = -1;
        else if (all < scene.totals->total && all - unknown <= unknown / 10)
            merit[frame] = unknown;
    }
    merit[toIndex(kRootFrame)] = -1;

    std::vector<FrameId> best(tree.size(), kRootFrame);
    std::unordered_map<FrameId, std::vector<ShownNodeId>> members;
    for (std::size_t index = 1; index < tree.size(); ++index) {
        progress.throwIfCancelled(index);
        const auto node = toId<NodeId>(index);
        const FrameId outer = best[toIndex(tree.parent(node))];
        best[index] = merit[toIndex(tree.frame(node))] >= merit[toIndex(outer)] ? tree.frame(node) : outer;
        if (weights[index] > 0 && scene.verdicts->winner(node) == scene.verdicts->noRule())
            members[best[index]].push_back(toId<ShownNodeId>(index));
    }

    std::vector<UnknownGroup> groups;
    groups.reserve(members.size());
    for (auto& [frame, stacks] : members)
        groups.push_back({frame, coverage[toIndex(frame)].unknown, merit[toIndex(frame)] <= 0, std::move(stacks)});
    std::ranges::sort(groups, {}, [](const UnknownGroup& group) {
        return std::tuple(group.isLastResort, -group.covers, group.frame);
    });
    groups.resize(std::min(groups.size(), kMostGroups));
    for (UnknownGroup& group : groups) {
        std::ranges::stable_sort(group.stacks, std::greater(),
                                 [&](ShownNodeId node) { return weights[toIndex(node)]; });
        group.stacks.resize(std::min(group.stacks.size(), kMostStacks));
    }
    return groups;
}

} // namespace ringfire
