#pragma once

#include "core/analysis/path/path_walk.h"

namespace ringfire {

/// Indices into DependencyGraph::steps.
using StepIndices = std::vector<std::size_t>;

/// How well the replay without a change gives back some steps. Each figure is the median over them.
struct ReplayQuality {
    Nanos measured = 0;
    Nanos replayed = 0;
    Nanos error = 0; ///< without its sign
    Nanos unexplained = 0;
    Nanos unrecorded = 0; ///< GPU work on the path that has no event
    std::vector<std::string> doubts; ///< why it is not reliable
    std::vector<std::string> remarks;

    [[nodiscard]] bool isReliable() const { return doubts.empty(); }
    /// A sentence on how far the replay is from the measured time.
    [[nodiscard]] std::string describeError() const;
};

/// A job's dependency graph, and its replay as it was recorded. Immutable.
class JobPath {
public:
    JobPath(std::shared_ptr<const Capture> capture, const Matching& matching, const Progress& progress);
    JobPath(const JobPath&) = delete;
    JobPath& operator=(const JobPath&) = delete;

    [[nodiscard]] const Capture& capture() const { return *m_graph.capture; }
    [[nodiscard]] const DependencyGraph& graph() const { return m_graph; }
    [[nodiscard]] const GraphReplay& unchanged() const { return m_unchanged; }

    /// One step, or all. None for a step that the graph lacks.
    [[nodiscard]] StepIndices stepsNumbered(std::optional<std::int64_t> number) const;
    /// The one whose replayed time is the median. There must be one.
    [[nodiscard]] std::size_t typicalStep(const StepIndices& steps) const;

    /// When a step runs in a replay. A step can seem longer only because the one before it ended sooner, and so changes
    /// that only shorten never lengthen it here, nor the other way round.
    [[nodiscard]] TimeRange rangeOf(const GraphReplay& replay, std::size_t step) const;
    [[nodiscard]] std::vector<PathStretch> pathOf(const GraphReplay& replay, std::size_t step) const;
    /// What a step takes for good. A GPU that lags behind can work its backlog off faster than the CPU adds to it, but
    /// only for a few steps.
    [[nodiscard]] Nanos sustainedTimeOf(const GraphReplay& replay, std::size_t step) const;
    /// The median over some steps of what they lose for good.
    [[nodiscard]] Nanos gainOf(const GraphReplay& replay, const StepIndices& steps) const;
    [[nodiscard]] Nanos gainOf(const Scenario& scenario, const StepIndices& steps, const Progress& progress) const;
    /// The mean over some steps.
    [[nodiscard]] PathBound boundOf(const GraphReplay& replay, const StepIndices& steps) const;
    [[nodiscard]] ReplayQuality qualityOf(const StepIndices& steps) const;

private:
    DependencyGraph m_graph;
    GraphReplay m_unchanged;
};

/// For a caller that has not matched the collectives.
std::shared_ptr<const JobPath> findJobPath(const std::shared_ptr<const Capture>& capture, const Progress& progress);

} // namespace ringfire
