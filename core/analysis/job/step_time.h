#pragma once

#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/metrics/metrics.h"

#include <map>

// A step finishes when, on aligned clocks, every rank has ended its slice and the GPU work launched in it. Its time
// runs from the finish of the step before or, for a first step, from the latest start.

namespace ringfire {

struct StepTime {
    Nanos median = 0;
    Nanos p95 = 0;
    Nanos deviation = 0; ///< the median distance of a step from the median
    std::size_t count = 0;
    bool inferred = false; ///< the trace does not mark these steps
    std::optional<BatchPhase> phase; ///< if only the steps of one were measured

    /// Nothing if there are no times.
    static std::optional<StepTime> of(const std::vector<Nanos>& times, bool inferred,
                                      std::optional<BatchPhase> phase = {});
    /// "step", "inferred step" or "decode step".
    [[nodiscard]] std::string noun() const;
    /// "16.1 ms ± 0.2 ms over 5 steps".
    [[nodiscard]] std::string describe() const;
};

/// Of one rank, or of any.
bool hasInferredSteps(const Capture& capture, std::optional<std::size_t> rank = {});
/// When each step of one rank or of all ran, by its number, on the job's clock.
std::map<std::int64_t, TimeRange> rangesByStep(const Capture& capture, const Clocks& clocks,
                                               std::optional<std::size_t> rank, const Progress& progress);
/// Of the rank and the step that the filter names, or else of all. Nothing without steps.
std::optional<StepTime> stepTimeOf(const Capture& capture, const Clocks& clocks, const Filter& filter,
                                   const Progress& progress);
/// The same, for a caller that has not compared the clocks.
std::optional<StepTime> stepTimeOf(const Capture& capture, const Filter& filter, const Progress& progress);
/// For each phase that a serving engine's steps have. Empty without an engine's markers.
std::map<BatchPhase, StepTime> stepTimesByPhase(const Capture& capture, const Filter& filter, const Progress& progress);

} // namespace ringfire
