#pragma once

#include "core/base/parallel.h"
#include "core/import/common/importer.h"
#include "core/import/common/read_choices.h"

namespace ringfire {

struct Loaded {
    std::vector<std::shared_ptr<const Capture>> captures;
    /// Why paths that the user named gave nothing. What is wrong inside a folder is in its captures.
    std::vector<Problem> refusals;
};

/// Gets each file as soon as it is read, on any thread, and may drop rows that will not be needed.
using FileDigester = std::function<void(ImportedFile&, const Progress&)>;

/// One thing that the user opened: a file, or all the files of a folder or an archive.
struct SourceSet {
    std::string name;
    std::vector<std::shared_ptr<const Source>> sources;
    /// Files of a folder that are no captures are passed over.
    bool isFolder = false;
    std::string whyEmpty = "the folder is empty";
};

/// The ranks of one job become one capture, whatever their formats; a rank's second file of one kind starts another.
/// The result does not depend on the number of threads.
Loaded loadSources(const std::vector<SourceSet>& sets, Progress& progress, ChunkOptions chunks = {usableCores()},
                   const FileDigester& digest = {}, const ReadChoices& choices = {});
/// The same for local files and folders.
Loaded loadCaptures(const std::vector<std::filesystem::path>& paths, Progress& progress,
                    ChunkOptions chunks = {usableCores()}, const FileDigester& digest = {},
                    const ReadChoices& choices = {});

} // namespace ringfire
