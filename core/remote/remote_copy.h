#pragma once

#include "core/base/problems.h"
#include "core/base/progress.h"
#include "core/io/source.h"
#include "core/remote/remote_path.h"

namespace ringfire {

/// What `pack --progress` prints before the bytes that it has read, and their total.
constexpr std::string_view kProgressWord = "progress ";

/// A path on another host, brought here whole. Its files are named HOST:PATH.
struct RemoteCopy {
    /// If the host packed them. Its name is that of the folder from which the pack counts its names.
    std::shared_ptr<const Source> pack;
    std::vector<std::shared_ptr<const Source>> files; ///< otherwise
    bool isFolder = false;
    std::vector<Problem> unread;
};

/// Takes one connection, and from it only what the cache lacks. Throws an Error that does not name the path.
RemoteCopy fetchRemote(const RemotePath& remote, Progress& progress);

} // namespace ringfire
