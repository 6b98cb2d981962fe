#pragma once

#include "core/import/common/importer.h"

namespace ringfire {

using FileGroup = std::vector<ImportedFile*>;

/// Decides which files of a format are ranks of one recording. Each group is in the order of its ranks.
std::vector<FileGroup> groupRanks(const std::vector<ImportedFile*>& files);

std::filesystem::path folderOf(const ImportedFile& file);
bool sameSteps(const ImportedFile& a, const ImportedFile& b);
/// Whether it is of the Flight Recorder.
bool isDump(const ImportedFile& file);

} // namespace ringfire
