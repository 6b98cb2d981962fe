#pragma once

#include "core/analysis/metrics/metrics.h"

namespace ringfire {

/// Weighs one rank after another. The tree holds the stacks of all ranks, and yet each turn costs only by the nodes
/// that it touches.
class SparseWeights {
public:
    explicit SparseWeights(const CallTree& tree);

    void add(NodeId node, Weight weight)
    {
        m_weights[toIndex(node)] += weight;
        touch(node);
    }
    /// As accumulateSelfTime() does.
    void addSelfTime(const Track& track, std::span<const TimeRange> ranges, const Progress& progress);
    /// As the metric's `accumulate` does, which it must have.
    void addRank(const Rank& rank, Metric metric, const Filter& filter, const Progress& progress);
    void drop(NodeId node) { m_weights[toIndex(node)] = 0; }

    /// The nodes that have weight, in the order of the tree. None has any afterwards.
    std::vector<Sample> take();

private:
    void touch(NodeId node)
    {
        if (!m_isTouched[toIndex(node)])
            m_touched.push_back(node);
        m_isTouched[toIndex(node)] = true;
    }
    void touch(const Track& track);

    std::vector<Weight> m_weights; ///< by node
    std::vector<bool> m_isTouched; ///< by node
    std::vector<NodeId> m_touched; ///< every node that has weight, and perhaps others
};

} // namespace ringfire
