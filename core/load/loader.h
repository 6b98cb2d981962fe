#pragma once

#include "core/base/parallel.h"
#include "core/import/common/importer.h"
#include "core/import/common/read_choices.h"
#include "core/load/source_set.h"

namespace ringfire {

struct Loaded {
    std::vector<std::shared_ptr<const Capture>> captures;
    /// Why paths that the user named gave nothing. What is wrong inside a folder is in its captures.
    std::vector<Problem> refusals;
    /// The capture to show unless the user picks another: the first of those that can tell the most.
    std::size_t richest = 0;
    FileStamps stamps; ///< from before the files were read
};

/// Gets each file as soon as it is read, on any thread, and may drop rows that will not be needed. With one, a file
/// from a pack comes without its events if it has a digest of them.
using FileDigester = std::function<void(ImportedFile&, const Progress&)>;

/// The ranks of one job become one capture, whatever their formats; a rank's second file of one kind starts another.
/// The result does not depend on the number of threads.
Loaded loadSources(const std::vector<SourceSet>& sets, Progress& progress, ChunkOptions chunks = {usableCores()},
                   const FileDigester& digest = {}, const ReadChoices& choices = {});
/// The same for local files, folders and archives.
Loaded loadCaptures(const std::vector<std::filesystem::path>& paths, Progress& progress,
                    ChunkOptions chunks = {usableCores()}, const FileDigester& digest = {},
                    const ReadChoices& choices = {});

} // namespace ringfire
