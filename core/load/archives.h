#pragma once

#include "core/load/source_set.h"

namespace ringfire {

/// By its content. False if it cannot be read.
bool isArchive(const std::shared_ptr<const Source>& source);
/// Checkpoints and wheels are zip files too, so an archive that the user did not name must also be called one.
bool hasArchiveName(std::string_view name);

/// Adds the files of an archive, and of those within it, as ARCHIVE/MEMBER. Past a limit it adds none, and throws an
/// Error that does not name the archive. False if `isEnough` ended it.
bool unpackArchive(const std::shared_ptr<const Source>& archive, SourceSet& set, Progress& progress,
                   const SearchEnd& isEnough = {});

} // namespace ringfire
