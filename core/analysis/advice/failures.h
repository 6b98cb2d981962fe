#pragma once

#include "core/analysis/advice/advice.h"

namespace ringfire {

/// Hangs, ranks that disagree, running out of memory, and then leaks. They need no critical path.
std::vector<Cause> failuresOf(const JobAnalysis& job, const Progress& progress);
/// The kinds of failure that the capture cannot show.
std::vector<Unchecked> failuresOutOfSight(const JobAnalysis& job);
/// What else a reader must know of the capture, such as that ranks are missing.
std::vector<Finding> caveatsOf(const JobAnalysis& job);

} // namespace ringfire
