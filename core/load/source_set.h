#pragma once

#include "core/base/paths.h"
#include "core/base/problems.h"
#include "core/base/progress.h"
#include "core/io/source.h"

#include <functional>
#include <map>

namespace ringfire {

/// One thing that the user opened: a file, or all the files of a folder, an archive or a pack.
struct SourceSet {
    std::string name;
    std::vector<std::shared_ptr<const Source>> sources;
    /// Files of a folder that are no captures are passed over.
    bool isFolder = false;
    std::string whyEmpty = "the folder is empty";
    /// What in it could not be reached, or was left out.
    std::vector<Problem> unread;
};

/// Sees each file as it is found, and says whether the search can stop.
using SearchEnd = std::function<bool(const std::shared_ptr<const Source>&)>;

/// The files at a path, which may be HOST:PATH. Links are followed, and archives and packs are opened. Hidden files are
/// left out.
SourceSet sourcesAt(const std::filesystem::path& path, Progress& progress, const SearchEnd& isEnough = {});
std::vector<SourceSet> sourcesAtEach(const Paths& paths, Progress& progress);

/// By the names of their sources.
using FileStamps = std::map<std::string, FileStamp>;

/// "rank_#.json", which the files of all ranks share.
std::string patternOfName(const std::string& name);

} // namespace ringfire
