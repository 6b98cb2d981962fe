#pragma once

#include "core/analysis/metrics/metrics.h"
#include "core/analysis/path/job_path.h"

namespace ringfire {

/// The weights of Metric::CriticalTime: the path of each step that passes the filter. `shown` has the rows of the
/// path's capture, on any tree. A lag counts for the call that launched the work after it.
Weights criticalTimeOf(const JobPath& path, const Capture& shown, const Filter& filter, const Progress& progress);

/// What a frame and all beneath it have of a mean step's path: "12.0 ms of a step (4.0%)".
std::string describeTimeOnPath(const JobPath& path, FrameId frame, const Filter& filter, const Progress& progress);

} // namespace ringfire
