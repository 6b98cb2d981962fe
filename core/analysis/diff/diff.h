#pragma once

#include "core/analysis/diff/diff_graph.h"
#include "core/analysis/diff/operator_changes.h"
#include "core/analysis/diff/step_change.h"
#include "core/rules/verdicts.h"

namespace ringfire {

/// A capture, or some part of one.
struct DiffSide {
    std::shared_ptr<const Capture> capture;
    Filter filter;

    /// "job-7, rank 3, step 12".
    [[nodiscard]] std::string describe() const;
    bool operator==(const DiffSide&) const = default;
};

struct DiffRequest {
    Sides<DiffSide> sides;
    std::shared_ptr<const RuleSet> rules;
    Metric metric = Metric::GpuTime;
    FlameOptions flame;
    /// Keeps only the stacks of one domain in the graph and its frames. The totals stay whole.
    std::optional<std::string> domain;
    bool wholeTotals = false; ///< no dividing by steps, though their numbers differ
    bool perRank = false; ///< the mean of a side's ranks instead of their sum
    bool operator==(const DiffRequest&) const = default;
};

/// How much one side holds.
struct DiffExtent {
    std::size_t ranks = 0;
    std::size_t fewestSteps = 0; ///< of any one rank
    std::size_t mostSteps = 0;
};

struct DomainChange {
    std::string name;
    Change weight;
};

/// Calls are fractions where they are divided by steps or ranks.
using CallChange = Sides<double>;

struct CollectiveSizeChange {
    std::string dtype; ///< empty if unknown
    std::optional<Bytes> bytes;
    CallChange calls;
};

struct CollectiveChange {
    std::string op;
    CallChange calls;
    std::vector<CollectiveSizeChange> sizes; ///< only those whose number of calls changed

    [[nodiscard]] bool changed() const { return calls.base != calls.candidate || !sizes.empty(); }
};

/// What changed from a baseline to a candidate. Immutable.
struct Diff {
    DiffRequest request;
    Sides<DiffExtent> extents;
    bool perStep = false; ///< the weights are divided by the number of steps
    bool callsPerStep = false;
    std::vector<std::string> notes; ///< what a reader must know about the figures

    StepChange steps;
    Change total;
    /// Those with weight, the largest change first. UNKNOWN is always there. They add up to the total.
    std::vector<DomainChange> domains;
    /// Every operator that either side calls, the changed first. Unknown unless both sides are traces.
    std::optional<std::vector<CollectiveChange>> collectives;
    /// By shape, the largest change first. Null unless the metric is GPU time.
    std::shared_ptr<const std::vector<OperatorChange>> operators;
    std::shared_ptr<const DiffGraph> graph;

    std::shared_ptr<const Pairing> pairing;
    // On each side's own tree, so that rules see the paths that were recorded.
    Sides<std::shared_ptr<const Weights>> weights;
    Sides<std::shared_ptr<const Verdicts>> verdicts;
    std::vector<RuleIndex> winners; ///< by merged node; the candidate's where it has weight

    [[nodiscard]] Unit unit() const { return infoOf(request.metric).unit; }
    [[nodiscard]] Frame frame(FrameId id) const { return pairing->merged.frames[id]; }
    /// The domains of a range of the graph's stacks, the largest change first.
    [[nodiscard]] std::vector<DomainChange> domainsBetween(std::size_t firstStack, std::size_t endStack) const;
};

/// The metrics that both sides have, the default first.
std::vector<Metric> sharedMetrics(const Sides<DiffSide>& sides);
/// `wanted`, or the default. Throws an Error that says what each side has if they do not share it.
Metric chooseSharedMetric(const Sides<DiffSide>& sides, std::optional<Metric> wanted);
/// Every rank of both sides has steps, and not all have as many.
bool stepCountsDiffer(const Sides<DiffSide>& sides, Metric metric);
/// Hides Python frames if only one of two traces has them, since no stack would match.
FrameView fairFrameView(const Sides<DiffSide>& sides, Metric metric);

/// Shares with `earlier` each part whose inputs have not changed.
Diff buildDiff(const DiffRequest& request, const Progress& progress, const Diff* earlier = nullptr);

} // namespace ringfire
