#pragma once

#include "core/base/progress.h"
#include "core/model/capture.h"
#include "core/model/run.h"

namespace ringfire {

/// A run's traced collectives as a capture: a track for each communicator of each rank, and a step for each replay.
/// Those that lost a stamp are left out, and reported. Throws an Error if none was traced.
Capture captureOfRun(const Run& run, const std::string& name, const Progress& progress);

} // namespace ringfire
