#pragma once

#include "core/load/source_set.h"

namespace ringfire {

struct Capture;

/// A folder's packs go by their ending, so that no other file need be opened twice.
bool hasPackName(std::string_view name);

/// "traces in before.ringfire", which tells apart the packs of one folder. Only its name if it is from no such pack.
std::string nameWithPack(const Capture& capture);

/// Adds the files of some packs, as PACK/NAME. Parts that lie in one folder are one pack, which has that folder's name.
/// What is wrong with a pack, or missing among its parts, goes to SourceSet::unread.
void addPackedFiles(const std::vector<std::shared_ptr<const Source>>& packs, SourceSet& set, const Progress& progress);

} // namespace ringfire
