#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace ringfire {

/// Takes a document piece by piece.
using TextSink = std::function<void(std::string_view)>;
using DocumentWriter = std::function<void(const TextSink&)>;

/// For a program that leaves these signals alone: Ctrl+C and the like then leave no half-written file behind.
void removeScratchFilesOnSignals();

/// Throws the Error that writing `path` would, as far as that can be told without writing.
void checkWritable(const std::filesystem::path& path);

/// Gives `path` all of `content` or, throwing an Error, leaves it as it was. A symbolic link is
/// written through, even to a file that is not there yet, and an existing file keeps its permissions.
void writeFileAtomically(const std::filesystem::path& path, std::string_view content);
/// The same for a document that is never in memory as a whole.
void streamFileAtomically(const std::filesystem::path& path, const DocumentWriter& write);
/// The same for a library that writes by name. `build` gets the path of an empty file, and closes it again.
void buildFileAtomically(const std::filesystem::path& path,
                         const std::function<void(const std::filesystem::path&)>& build);

} // namespace ringfire
