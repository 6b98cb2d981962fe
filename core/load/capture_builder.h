#pragma once

#include "core/load/job_sets.h"

namespace ringfire {

/// What each job's capture is called: after its folder, or after its only file if the user named that file or the
/// folder holds other captures too.
std::vector<std::string> captureNamesOf(const std::vector<JobFiles>& jobs);

/// Joins a job's trees into one, and takes its rows. The files of one rank become one Rank.
Capture mergeJob(const JobFiles& job, std::string name, const StackPool& pool, const Progress& progress);

} // namespace ringfire
