#pragma once

#include <filesystem>
#include <optional>

namespace ringfire {

/// Enough to tell that a file has changed.
struct FileStamp {
    std::uintmax_t size = 0;
    std::filesystem::file_time_type written;
    bool operator==(const FileStamp&) const = default;
};

/// Nothing for a pipe, or a file that is gone.
inline std::optional<FileStamp> stampOf(const std::filesystem::path& path)
{
    std::error_code noSize;
    std::error_code ignored;
    const FileStamp stamp{std::filesystem::file_size(path, noSize), std::filesystem::last_write_time(path, ignored)};
    return noSize ? std::nullopt : std::optional(stamp);
}

} // namespace ringfire
