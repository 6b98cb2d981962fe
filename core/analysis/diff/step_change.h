#pragma once

#include "core/analysis/diff/diff_pairing.h"
#include "core/analysis/job/step_time.h"

namespace ringfire {

enum class StepVerdict : std::uint8_t { Faster, Slower, Same, Unknown };
constexpr std::array<std::string_view, 4> kStepVerdictNames{"faster", "slower", "same", "unknown"};

/// The time of a step on both sides of a diff.
struct StepChange {
    /// A smaller change, in percent, counts as the same.
    static constexpr double kLeastPercent = 5;

    Sides<std::optional<StepTime>> times;

    /// Faster or slower if the medians differ by more than `leastPercent` of the baseline's, and by more than either
    /// side's deviation. Unknown unless both sides have steps.
    [[nodiscard]] StepVerdict verdict(double leastPercent = kLeastPercent) const;
};

/// A server's mix of phases depends on its requests, so its steps are compared within one phase: the one that slowed
/// most, or else the one that gained most, or else the one with most steps. Nothing if the sides share no phase.
std::optional<StepChange> changeOfDecidingPhase(const Sides<std::map<BatchPhase, StepTime>>& phases);

} // namespace ringfire
