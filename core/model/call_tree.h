#pragma once

#include "core/model/frames.h"

#include <functional>

namespace ringfire {

constexpr NodeId kRootNode{0};

/// One node per distinct stack, in depth-first order: a parent precedes its children, and the subtree of
/// node n is the range [n, subtreeEnd(n)). The root is its own parent.
class CallTree {
public:
    [[nodiscard]] std::size_t size() const { return m_frames.size(); }
    [[nodiscard]] FrameId frame(NodeId node) const { return m_frames[toIndex(node)]; }
    [[nodiscard]] NodeId parent(NodeId node) const { return m_parents[toIndex(node)]; }
    [[nodiscard]] NodeId subtreeEnd(NodeId node) const { return m_subtreeEnds[toIndex(node)]; }
    /// The frames from just below the root down to `node`.
    [[nodiscard]] std::vector<FrameId> stack(NodeId node) const;
    [[nodiscard]] std::vector<NodeId> children(NodeId node) const;

private:
    friend class TreeBuilder;
    std::vector<FrameId> m_frames{kRootFrame};
    std::vector<NodeId> m_parents{kRootNode};
    std::vector<NodeId> m_subtreeEnds{NodeId{1}};
};

/// A tree that is still growing. A parent precedes its children, in no other order.
class TreeBuilder {
public:
    NodeId child(NodeId parent, FrameId frame)
    {
        const std::uint64_t key = (std::uint64_t{toIndex(parent)} << 32) | toIndex(frame);
        const auto [entry, added] = m_children.try_emplace(key, toId<NodeId>(m_frames.size()));
        return added ? append(parent, frame) : entry->second;
    }

    /// Quicker, for a tree that is built with this alone and so never looks a child up.
    NodeId append(NodeId parent, FrameId frame)
    {
        m_frames.push_back(frame);
        m_parents.push_back(parent);
        return toId<NodeId>(m_frames.size() - 1);
    }
    [[nodiscard]] std::size_t size() const { return m_frames.size(); }
    [[nodiscard]] FrameId frame(NodeId node) const { return m_frames[toIndex(node)]; }
    [[nodiscard]] NodeId parent(NodeId node) const { return m_parents[toIndex(node)]; }

    struct Finished {
        CallTree tree;
        std::vector<NodeId> newIds; ///< by the id that child() gave
    };
    /// Siblings stand in the order of `before`, or else in the order they were added.
    [[nodiscard]] Finished finish(const std::function<bool(NodeId, NodeId)>& before = {}) const;

private:
    std::vector<FrameId> m_frames{kRootFrame};
    std::vector<NodeId> m_parents{kRootNode};
    absl::flat_hash_map<std::uint64_t, NodeId> m_children;
};

} // namespace ringfire
