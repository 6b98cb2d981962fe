#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace ringfire {

struct RemoteFile {
    std::string name; ///< from RemoteListing::folder, as in "./rank0.json"
    std::uint64_t size = 0;
    std::string written; ///< as the host prints it
};

/// What lies at a path on another host.
struct RemoteListing {
    bool isFolder = false;
    std::string folder; ///< the whole path of that, or of the folder that holds the file
    std::vector<RemoteFile> files; ///< by name
    std::vector<std::string> unreadable;
};

/// Commands for sh that list a path, and leave the shell in its folder. They need GNU find.
std::string commandsToList(const std::string& path);
/// Reads what those print, which is fields that end in NUL. Throws an Error that names no host.
RemoteListing readListing(const std::function<std::string()>& nextField);

} // namespace ringfire
