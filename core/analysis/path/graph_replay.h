#pragma once

#include "core/analysis/path/scenario.h"

namespace ringfire {

/// The time of every point of a graph under a scenario. The graph must outlive it.
class GraphReplay {
public:
    /// Throws an Error if the factors take a time past what can be counted.
    GraphReplay(const DependencyGraph& graph, const Scenario& scenario, const Progress& progress);

    [[nodiscard]] const DependencyGraph& graph() const { return *m_graph; }
    /// Since the origin.
    [[nodiscard]] Nanos timeOf(PointId point) const { return m_times[toIndex(point)]; }
    /// The dependency that a point waited for last. The origin has none.
    [[nodiscard]] const Dependency& decidingDependency(PointId point) const;
    /// Of a thread's own time on a stack.
    [[nodiscard]] double factorOf(std::uint32_t rank, NodeId node) const
    {
        return m_factors[rank] ? (*m_factors[rank])[toIndex(node)] : 1;
    }
    /// Of a stretch of a thread's own time that was recorded as this long, on top of its stacks' factors.
    [[nodiscard]] double launchingFactorOf(std::uint32_t rank, Nanos recorded) const
    {
        return recorded < kLongestLaunchGap ? m_launching[rank] : 1;
    }
    [[nodiscard]] bool shortensAnything() const { return m_shortens; }
    [[nodiscard]] bool lengthensAnything() const { return m_lengthens; }

private:
    static constexpr Nanos kSkipped = -1;

    void combineFactors(const Scenario& scenario);
    void scaleThread(const GraphThread& thread, const Progress& progress);
    void scaleWorkAndTransfers(const Scenario& scenario);
    void scaleLaunching(const Scenario& scenario);
    void skipWaits(const Scenario& scenario);
    void run(const Progress& progress);

    const DependencyGraph* m_graph;
    std::vector<std::shared_ptr<const std::vector<double>>> m_factors; ///< by rank and node; null for none
    std::vector<double> m_launching; ///< by rank
    std::vector<Nanos> m_weights; ///< by dependency
    std::vector<Nanos> m_times; ///< by point
    bool m_shortens = false;
    bool m_lengthens = false;
};

} // namespace ringfire
