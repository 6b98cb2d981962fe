#pragma once

#include "core/analysis/job/job_analysis.h"

namespace ringfire {

/// The times that the figures of a step are taken from: the chosen steps, the selected range or, without steps, the
/// recording.
struct Period {
    enum class Kind : std::uint8_t { Steps, Range, Recording };
    Kind kind = Kind::Recording;
    std::vector<std::int64_t> steps; ///< by rising number; none for the other kinds
    Nanos length = 0; ///< the mean, if there are several steps
    std::optional<StepTime> stepTime; ///< of those steps
    Nanos fastestStep = INT64_MAX;
    Nanos slowestStep = 0;
    std::vector<TimeSelection> stretches; ///< steps that follow each other are one stretch
    /// By rank: how much of `length` it recorded. That is 0 for a rank that lacks one of the steps.
    std::vector<Nanos> recorded;

    /// The stretches by one rank's own clock.
    [[nodiscard]] std::vector<TimeRange> timesOn(std::size_t rank) const;
    /// What sums over the period are divided by.
    [[nodiscard]] std::int64_t divisor() const { return std::max<std::int64_t>(std::ssize(steps), 1); }
};

/// Nothing for a capture without timed events, and for a step that not all ranks recorded.
std::optional<Period> periodOf(const JobAnalysis& job, const Filter& filter, const Progress& progress);

} // namespace ringfire
