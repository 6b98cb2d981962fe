#pragma once

#include <filesystem>
#include <functional>

namespace ringfire {

// Where files lie, by the names of their sources. Files that lie near each other are likely of one job.

/// An absolute path.
std::filesystem::path folderOfFile(const std::string& name);
std::filesystem::path sharedFolder(const std::filesystem::path& a, const std::filesystem::path& b);
/// How many folders from the root down two paths have in common.
std::ptrdiff_t sharedDepth(const std::filesystem::path& a, const std::filesystem::path& b);
/// What a capture is called that is read from this file or folder.
std::string captureNameOf(const std::filesystem::path& path);

/// The innermost folder that holds all of some files. There must be one.
std::filesystem::path folderAround(const auto& files, auto nameOf)
{
    std::filesystem::path folder = folderOfFile(std::invoke(nameOf, files[0]));
    for (const auto& file : files)
        folder = sharedFolder(folder, folderOfFile(std::invoke(nameOf, file)));
    return folder;
}

} // namespace ringfire
