#pragma once

#include <filesystem>
#include <string_view>

namespace ringfire {

/// Gives `path` all of `content` or, throwing an Error, leaves it as it was. A symbolic link is
/// written through, and an existing file keeps its permissions.
void writeFileAtomically(const std::filesystem::path& path, std::string_view content);

} // namespace ringfire
