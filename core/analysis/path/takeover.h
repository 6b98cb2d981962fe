#pragma once

#include "core/analysis/path/job_path.h"

namespace ringfire {

/// How far it pays to take one change, on top of some others.
struct Takeover {
    Nanos mostGain = 0; ///< at a factor of 0
    /// Below this factor another path decides, and each further percent gains less. Nothing if none takes over, or if
    /// the change gains nothing at all.
    std::optional<double> factor;
    Nanos gain = 0; ///< at that factor
    std::string next; ///< what the path then has most more of: "backward on rank 2"

    [[nodiscard]] std::string describe() const;
};

/// The gains are beyond those of `others`. The factor of `change` is ignored.
Takeover findTakeover(const JobPath& path, const Scenario& others, WhatIf change, const Verdicts* verdicts,
                      const StepIndices& steps, const Progress& progress);

} // namespace ringfire
