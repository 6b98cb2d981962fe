#pragma once

#include <filesystem>
#include <optional>

namespace ringfire {

/// A file or a folder on a host that ssh reaches.
struct RemotePath {
    std::string host; ///< as it was typed, perhaps with a user
    std::string path; ///< from the home folder, unless it starts with a slash

    [[nodiscard]] std::string text() const { return host + ':' + path; }
};

/// Reads [USER@]HOST:PATH. Nothing for any other text, so a host never holds what ssh or a shell would interpret.
std::optional<RemotePath> parseRemotePath(const std::string& text);
/// The same, unless there is a local file of that name.
std::optional<RemotePath> remotePathOf(const std::filesystem::path& path);

} // namespace ringfire
