#include "core/model/call_tree.h"

#include <algorithm>
#include <numeric>

namespace ringfire {

std::vector<FrameId> CallTree::stack(NodeId node) const
{
    std::vector<FrameId> frames;
    for (; node != kRootNode; node = parent(node))
        frames.push_back(frame(node));
    std::ranges::reverse(frames);
    return frames;
}

std::vector<NodeId> CallTree::children(NodeId node) const
{
    std::vector<NodeId> nodes;
    for (auto child = toId<NodeId>(toIndex(node) + 1); child != subtreeEnd(node); child = subtreeEnd(child))
        nodes.push_back(child);
    return nodes;
}

TreeBuilder::Finished TreeBuilder::finish(const std::function<bool(NodeId, NodeId)>& before) const
{
    const std::size_t count = size();
    std::vector<std::uint32_t> subtreeSizes(count, 1);
    std::vector<std::uint32_t> firstChild(count + 1);
    for (std::size_t node = count - 1; node > 0; --node) {
        subtreeSizes[toIndex(m_parents[node])] += subtreeSizes[node];
        ++firstChild[toIndex(m_parents[node])];
    }
    std::partial_sum(firstChild.begin(), firstChild.end(), firstChild.begin());
    std::vector<NodeId> children(count - 1);
    for (std::size_t node = count - 1; node > 0; --node)
        children[--firstChild[toIndex(m_parents[node])]] = toId<NodeId>(node);

    Finished result{{}, std::vector<NodeId>(count)};
    result.tree.m_frames.resize(count);
    result.tree.m_parents.resize(count);
    result.tree.m_subtreeEnds.resize(count);
    for (std::size_t node = 0; node < count; ++node) {
        const std::size_t id = toIndex(result.newIds[node]);
        result.tree.m_frames[id] = m_frames[node];
        result.tree.m_parents[id] = result.newIds[toIndex(m_parents[node])];
        result.tree.m_subtreeEnds[id] = toId<NodeId>(id + subtreeSizes[node]);

        const auto first = children.begin() + firstChild[node];
        const auto last = children.begin() + firstChild[node + 1];
        if (before && last - first > 1)
            std::sort(first, last, [&](NodeId a, NodeId b) { return before(a, b); });
        std::size_t next = id + 1;
        for (auto child = first; child != last; ++child) {
            result.newIds[toIndex(*child)] = toId<NodeId>(next);
            next += subtreeSizes[toIndex(*child)];
        }
    }
    return result;
}

} // namespace ringfire
