#pragma once

#include "core/import/grouping.h"

namespace ringfire {

/// The files of one job: a group for each format, with that of its timed events first.
using JobFiles = std::vector<FileGroup>;

/// Whether its threads and streams will be those of its rank, whatever other formats join it.
bool holdsTimedEvents(const ImportedFile& file);

/// Decides which groups, of different formats, come from one job.
std::vector<JobFiles> joinFormats(const std::vector<FileGroup>& groups);

/// Joins a job's trees into one, and takes its rows. The files of one rank become one Rank.
Capture mergeJob(const JobFiles& job, const StackPool& pool, const Progress& progress);

} // namespace ringfire
