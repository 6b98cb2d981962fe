#pragma once

#include "core/io/byte_source.h"

#include <filesystem>
#include <optional>

namespace ringfire {

/// Enough to tell that a file has changed.
struct FileStamp {
    std::uintmax_t size = 0;
    std::filesystem::file_time_type written;
    bool operator==(const FileStamp&) const = default;
};

/// A file, wherever it lies. A capture keeps it, to read parts of it again, so it must be safe on any thread.
class Source {
public:
    virtual ~Source() = default;

    /// As the user knows it. It is read as a path: its folder tells the job, and its last part may tell the rank.
    [[nodiscard]] virtual std::string name() const = 0;
    /// Its bytes as they are stored. Throws an Error, which does not name the source.
    [[nodiscard]] virtual std::unique_ptr<ByteSource> open() const = 0;
    /// The same from an offset on. Unless a source knows better, this reads what precedes it.
    [[nodiscard]] virtual std::unique_ptr<ByteSource> openAt(std::uint64_t offset) const;
    /// Nothing if it can be read to its end only once, as a pipe can, or if it is gone.
    [[nodiscard]] virtual std::optional<FileStamp> stamp() const = 0;
    /// Where a library can open it in place, if anywhere.
    [[nodiscard]] virtual std::optional<std::filesystem::path> localPath() const { return std::nullopt; }
};

/// The path that stands for standard input or standard output.
constexpr std::string_view kStandardStream = "-";

/// Whether reading a path uses its bytes up, as with standard input, a pipe or a device.
bool isPipe(const std::filesystem::path& path);
/// The source of a pipe can be opened again only while no more than its first 8 MiB have been read.
std::shared_ptr<const Source> localSource(const std::filesystem::path& path);

} // namespace ringfire
