#pragma once

#include "core/analysis/path/takeover.h"
#include "core/table/report.h"

namespace ringfire {

/// What is asked of one step's critical path.
struct PathQuestion {
    std::shared_ptr<const JobPath> path;
    std::size_t step = 0;
    bool isDefaultStep = false; ///< the last, because none was chosen
    Scenario scenario;
    std::vector<std::string> changes; ///< the scenario in words
    std::vector<std::string> warnings;
    std::optional<Takeover> takeover;
    std::size_t top = 15;
};

/// "The step would take 12.0 ms, which is 3.00 ms less (20%)."
std::string describePrediction(const ReplayQuality& quality, Nanos gain);

Report pathReport(const PathQuestion& question, const Progress& progress);

} // namespace ringfire
