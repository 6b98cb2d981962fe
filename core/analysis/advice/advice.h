#pragma once

#include "core/analysis/job/job_analysis.h"
#include "core/analysis/path/job_path.h"

namespace ringfire {

/// One cause of a slow step or of a failure, however many ranks have it.
struct Cause {
    /// Its gain is what one step would lose if only this were fixed, as the median over the steps.
    Finding finding;
    bool isFailure = false;
    std::vector<int> ranks; ///< sorted
    std::vector<std::string> hosts; ///< sorted
    std::string frame;
    std::optional<FrameId> source; ///< in the user's own code
    std::string remedy;
    std::vector<WhatIf> changes; ///< that give its gain; none if no slider can
    bool gainIsBound = false; ///< the replay is not reliable, so the gain is only the most that it can be
    /// For a cause that the others hide: what it gains once they are fixed.
    std::optional<Nanos> laterGain;
    LogLine logLine; ///< that shows it, if one does
};

enum class SiteKind : std::uint8_t { Sync, PageableCopy, Gap };
constexpr std::array<std::string_view, 3> kSiteKindNames{"sync", "pageable-copy", "gap"};

/// A stack that waits for the GPU, or that runs while the GPU lacks work for over a millisecond.
struct IdleSite {
    SiteKind kind{};
    NodeId node{}; ///< the root for time that no event covers
    std::size_t count = 0; ///< over all ranks and steps
    Nanos blocked = 0; ///< in the calls; like `idle`, for one step of one rank
    Nanos idle = 0; ///< of the GPU, from when it ran dry there until its next work
};

/// A kind of finding that the capture cannot show.
struct Unchecked {
    std::string kind;
    std::string reason; ///< with how to record what it needs
};

/// What to fix in a job, and what that would gain.
struct Advice {
    std::shared_ptr<const JobAnalysis> job;
    std::optional<ReplayQuality> quality; ///< over all steps; nothing without timed events
    bool hasSteps = false; ///< if not, the recording counts as one
    /// With every cause fixed. Nothing unless the replay is reliable.
    std::optional<Nanos> predicted;
    std::vector<Cause> causes; ///< failures, then by falling gain, then those that the others hide
    std::vector<std::string> checked; ///< the kinds that were looked for and not found
    std::vector<Unchecked> unchecked;
    std::vector<IdleSite> sites; ///< by falling idle time
    std::vector<std::string> remarks;

    /// "It could take 301 ms." Empty if no cause has a gain that can be predicted.
    [[nodiscard]] std::string describePotential() const;
    /// "Checked and fine: checkpoints, compilation." Empty if nothing was.
    [[nodiscard]] std::string describeChecked() const;
    /// A line for each reason, with the kinds that it hides.
    [[nodiscard]] std::vector<std::string> describeUnchecked() const;
};

/// A gain below this share of a step is left out.
constexpr double kLeastGain = 0.02;

/// `path` is of the job's capture, and null if that has no timed events. `verdicts` is on its tree.
Advice adviseOn(std::shared_ptr<const JobAnalysis> job, const JobPath* path, const Verdicts& verdicts,
                const Progress& progress);
/// For a caller that has no other use for the path.
Advice adviseOn(const std::shared_ptr<const JobAnalysis>& job, const Verdicts& verdicts, const Progress& progress);

} // namespace ringfire
