#pragma once

#include "core/analysis/flame/scene.h"
#include "core/analysis/job/job_analysis.h"

namespace ringfire {

/// A scene's totals by domain for each rank of its capture, whichever rank it has chosen. `rules` may be left out.
std::vector<Totals> totalsByRank(const Scene& scene, const Progress& progress);

/// Those of the job, or of the times that the filter selects.
std::vector<RankBreakdown> breakdownsByRank(const JobAnalysis& job, const Filter& filter, const Progress& progress);

} // namespace ringfire
