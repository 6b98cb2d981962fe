#pragma once

#include "core/load/rank_sets.h"

namespace ringfire {

/// The files of one job: a group for each format, with that of its timed events first.
using JobFiles = std::vector<FileGroup>;

Evidence evidenceOf(const FileGroup& group);
std::optional<int> worldSizeOf(const FileGroup& group);
/// The innermost folder that holds them all.
std::filesystem::path folderAround(const FileGroup& files);

/// Whether its threads and streams will be those of its rank, whatever other formats join it.
bool holdsTimedEvents(const ImportedFile& file);

/// Decides which groups, of different formats, come from one job.
std::vector<JobFiles> joinFormats(const std::vector<FileGroup>& groups);

} // namespace ringfire
