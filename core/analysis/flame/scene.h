#pragma once

#include "core/analysis/flame/call_counts.h"
#include "core/analysis/flame/frame_totals.h"
#include "core/analysis/flame/restack.h"
#include "core/rules/explain.h"

namespace ringfire {

class JobPath;

/// A node of a scene's shown tree, which has other nodes than the recorded one once frames are added to it.
enum class ShownNodeId : std::uint32_t {};

/// All that the user has chosen to look at.
struct SceneRequest {
    std::shared_ptr<const Capture> capture;
    std::shared_ptr<const RuleSet> rules;
    Metric metric = Metric::GpuTime;
    Filter filter;
    FlameOptions flame;
    StackOptions stacks; ///< for the metrics of time
    /// Keeps only the stacks of one domain in the flame graph. The totals stay whole.
    std::optional<std::string> isolatedDomain;
    std::string search;
    bool operator==(const SceneRequest&) const = default;
};

/// All that views draw from. Immutable, and so safe to hand from thread to thread.
struct Scene {
    SceneRequest request;
    /// The request's capture, with the communication that its rules declare.
    std::shared_ptr<const Capture> declared;
    std::vector<NodeId> declaredKernels;
    /// The capture whose nodes all else refers to: `declared`, with the frames of the request's StackOptions
    /// and of the Modules view.
    std::shared_ptr<const Capture> shown;
    std::shared_ptr<const std::vector<NodeId>> shownNodes; ///< by recorded node; null while the trees are the same
    std::shared_ptr<const JobPath> path; ///< of `declared`, once critical-time has been weighed
    std::shared_ptr<const Weights> weights;
    std::shared_ptr<const std::vector<Calls>> nodeCalls; ///< empty unless the metric is one of time
    std::shared_ptr<const Verdicts> verdicts;
    std::shared_ptr<const Verdicts> recordedVerdicts; ///< on the tree of the request's capture
    std::shared_ptr<const Totals> totals;
    std::shared_ptr<const Flame> flame;
    std::shared_ptr<const FrameTotals> frameTotals;
    std::shared_ptr<const std::vector<Calls>> frameCalls;
    std::shared_ptr<const MixIndex> mix;
    std::shared_ptr<const Search> search;
    std::string advice; ///< on UNKNOWN

    [[nodiscard]] const Capture& capture() const { return *shown; }
    [[nodiscard]] const RuleSet& rules() const { return *request.rules; }
    [[nodiscard]] Unit unit() const { return infoOf(request.metric).unit; }
    [[nodiscard]] Frame frameOf(BoxId box) const { return capture().frames[flame->tree().frame(box)]; }

    /// The weights of the request's metric under another filter.
    [[nodiscard]] Weights weightsFor(const Filter& filter, const Progress& progress) const;
    [[nodiscard]] ShownNodeId shownNodeOf(NodeId recorded) const;
    /// The heaviest of the stacks behind a box that a rule won.
    [[nodiscard]] ShownNodeId heaviestStack(BoxId box, RuleIndex rule) const;
    [[nodiscard]] std::vector<FrameId> stackOf(ShownNodeId node) const;
    [[nodiscard]] Explanation explanationOf(ShownNodeId node) const;

    /// "41.2 ms (12.3%)", of the total.
    [[nodiscard]] std::string withShare(Weight weight) const;
    /// "GPU time, rank 3, step 12".
    [[nodiscard]] std::string describe() const;
};

/// Shares with `earlier` each part whose inputs have not changed.
Scene buildScene(const SceneRequest& request, const Progress& progress, const Scene* earlier = nullptr);

} // namespace ringfire
