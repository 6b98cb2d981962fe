#pragma once

#include "core/import/importer.h"

namespace ringfire {

using FileGroup = std::vector<ImportedFile*>;

/// Decides which files are ranks of one recording. Each group is in the order of its ranks.
std::vector<FileGroup> groupRanks(const std::vector<ImportedFile*>& files);

/// Joins a group's trees into one, and takes its rows.
Capture mergeRanks(const FileGroup& group, const Progress& progress);

} // namespace ringfire
