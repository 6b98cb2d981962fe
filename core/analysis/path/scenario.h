#pragma once

#include "core/analysis/path/dependency_graph.h"
#include "core/model/what_if.h"
#include "core/rules/verdicts.h"

namespace ringfire {

/// Launches that follow each other sooner are a run of small operators. A longer gap has a cause of its own.
constexpr Nanos kLongestLaunchGap = 1'000'000;

/// What a replay changes in one graph. Factors that apply to the same time multiply.
struct Scenario {
    template <typename Value>
    struct ByNode {
        std::shared_ptr<const std::vector<Value>> values;
        std::vector<std::uint32_t> ranks; ///< sorted indices; empty for all

        [[nodiscard]] bool reaches(std::uint32_t rank) const
        {
            return ranks.empty() || std::ranges::binary_search(ranks, rank);
        }
    };

    /// Factors for a thread's own time and for GPU work that is no communication. The root's is for untraced time.
    std::vector<ByNode<double>> stacks;
    /// Calls that no longer wait for the GPU.
    std::vector<ByNode<bool>> skippedWaits;
    /// By rank: factors for the short stretches of its threads, in which they only launch work.
    std::vector<std::pair<std::uint32_t, double>> launching;
    std::vector<std::pair<std::uint32_t, double>> transfers; ///< by index into DependencyGraph::transfers
    std::vector<std::pair<PointId, double>> works; ///< by the end of one kernel or copy

    Scenario& operator+=(const Scenario& other);
};

/// The nodes whose stack holds a frame that `frames` marks, by FrameId.
std::vector<bool> nodesUnder(const CallTree& tree, const std::vector<bool>& frames);
/// Also marks the stacks of the autograd thread, if the main thread runs backward from within marked stacks.
void addAutogradThread(const DependencyGraph& graph, std::vector<bool>& nodes);

/// Throws an Error if the change names nothing that the capture has, or its factor is out of range. `verdicts`, on
/// the capture's tree, is needed only for a domain and for a kind of wait.
Scenario scenarioOf(const DependencyGraph& graph, const WhatIf& change, const Verdicts* verdicts);
Scenario scenarioOf(const DependencyGraph& graph, const std::vector<WhatIf>& changes, const Verdicts* verdicts);

/// How a change names the collective of a call: by its kind or, if that is unknown, by its operator.
std::string nameOfTransfer(const Capture& capture, CallId call);
/// A regular expression for the frame alone.
std::string patternOfFrame(const Frame& frame);
/// How a change names the calls of an operator with these inputs.
std::string patternOfOperator(std::string_view name, std::string_view shapes, std::string_view types);
/// A change to one frame, with the GPU work launched under it.
WhatIf whatIfOfFrame(const Frame& frame, double factor);

} // namespace ringfire
