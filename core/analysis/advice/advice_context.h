#pragma once

#include "core/analysis/advice/advice.h"
#include "core/analysis/path/host_blocks.h"

namespace ringfire {

constexpr std::string_view kRecomputeDomain = "RECOMPUTE";

/// By NodeId.
using NodeSet = std::vector<bool>;

/// What every detector looks at. Its times are of a mean step.
struct AdviceContext {
    AdviceContext(const JobAnalysis& analysis, const JobPath& jobPath, const Verdicts& judged, const Progress& watcher);

    [[nodiscard]] bool matters(Nanos gain) const
    {
        return static_cast<double>(gain) >= kLeastGain * static_cast<double>(step) && gain > 0;
    }
    /// "a step" or "the recording".
    [[nodiscard]] std::string_view period() const { return hasSteps ? "a step" : "the recording"; }
    /// The steps that are replayed, by a rank's own clock.
    [[nodiscard]] TimeRange timesOf(std::uint32_t rank) const;

    /// Nothing if the rules have no such domain.
    [[nodiscard]] std::optional<NodeSet> nodesOf(std::string_view domain) const;
    [[nodiscard]] NodeSet nodesUnderFrame(FrameId frame) const;
    /// By rank. CPU time is that of the threads in the graph.
    [[nodiscard]] std::vector<Nanos> timeIn(const NodeSet& nodes, bool onGpu) const;
    /// The root if none has any time.
    [[nodiscard]] NodeId heaviestIn(const NodeSet& nodes, std::uint32_t rank, bool onGpu) const;
    /// The time of a rank's threads less their waits, in the stretches between launches that are under `longest`.
    [[nodiscard]] Nanos workOnThreads(std::uint32_t rank, Nanos longest = INT64_MAX) const;
    /// The first GPU work of a rank, if the GPU was idle from the start of the steps until its launch, and for long.
    [[nodiscard]] std::optional<EventPlace> workAfterIdleStart(std::uint32_t rank) const;
    /// How long a rank's GPU lacks work by the CPU's doing.
    [[nodiscard]] Nanos starvedTimeOf(std::uint32_t rank) const;
    /// The ranks that have GPU work.
    [[nodiscard]] std::vector<std::uint32_t> gpuRanks() const;
    /// As a WhatIf names them: none for all.
    [[nodiscard]] std::vector<int> numbersOf(const std::vector<std::uint32_t>& ranks) const;
    /// The flame graph of one rank, with a stack selected.
    [[nodiscard]] ViewState evidenceOf(Metric metric, std::optional<std::uint32_t> rank, NodeId node) const;

    const JobAnalysis& job;
    const Capture& capture;
    const JobPath& path;
    const Verdicts& verdicts;
    const Progress& progress;
    StepIndices steps;
    bool hasSteps = false;
    Nanos step = 0; ///< the median
    bool hasPythonStacks = false;
    /// The host's work that has a detector of its own, and so is no other cause.
    NodeSet claimed;
    std::vector<std::vector<Sample>> cpuTimes, gpuTimes; ///< by rank: the self time of the nodes that have any
    std::vector<IdleSite> sites;
};

} // namespace ringfire
