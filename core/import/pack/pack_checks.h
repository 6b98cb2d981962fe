#pragma once

#include "core/import/common/importer.h"

// A checksum tells that a pack is as it was written, and not that Ringfire wrote it. These throw a PackDamage if rows
// point at what is not there, or break the order that analyses rely on.

namespace ringfire::pack {

void checkHead(const ImportedFile& file);
/// `collectives` are those of the rank's head.
void checkEvents(const Rank& events, const RankCollectives& collectives);

} // namespace ringfire::pack
