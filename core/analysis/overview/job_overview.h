#pragma once

#include "core/analysis/advice/advice.h"
#include "core/analysis/operators/peaks.h"
#include "core/analysis/overview/step_parts.h"

namespace ringfire {

struct KeyFigure {
    std::string caption;
    std::string value;
    std::string method;
};

/// What a job shows without a replay, whatever the filter.
struct PlainFindings {
    std::vector<Cause> failures;
    std::vector<Finding> caveats;
};

/// The parts of a step take a pass over every rank's events. All else comes from digests, where there are any.
enum class OverviewDepth : std::uint8_t { WithoutParts, Whole };

/// The first screen of a capture, less what depends on rules: the domains and the advice.
struct JobOverview {
    std::shared_ptr<const JobAnalysis> job;
    Filter filter;
    OverviewDepth depth = OverviewDepth::Whole;
    std::shared_ptr<const PlainFindings> findings;
    std::optional<Period> period;
    RankParts parts;
    std::string headline;
    bool headlineIsFailure = false;
    std::vector<KeyFigure> figures;

    /// "a step", "step 11", "the selected range" or "the recording".
    [[nodiscard]] std::string periodName() const;
    /// What the figures are means of: "mean of 3 steps and 8 ranks". Empty for one step of one rank.
    [[nodiscard]] std::string basis() const;
};

/// Shares the findings of `earlier` if that is of the same job.
JobOverview overviewOf(std::shared_ptr<const JobAnalysis> job, const Filter& filter, const Progress& progress,
                       const JobOverview* earlier = nullptr, OverviewDepth depth = OverviewDepth::Whole);

/// The share of its GPUs' peak FLOP/s that a job reaches, and how much of its time that rests on. None without
/// shapes, or while events are in a pack.
std::vector<KeyFigure> peakFiguresOf(const Capture& capture, const Filter& filter, const Peaks& peaks,
                                     const Progress& progress);

std::string_view partName(StepPart part, bool onGpus);

} // namespace ringfire
