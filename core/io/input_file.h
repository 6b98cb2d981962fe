#pragma once

#include "core/base/limits.h"
#include "core/base/progress.h"
#include "core/io/seek_index.h"

#include <filesystem>
#include <string_view>

namespace ringfire {

class Lookahead;

/// Whether a file's first bytes are those of a wrapping that InputFile takes off.
bool isWrapped(std::string_view head);

/// A file's content, whatever it is wrapped in: gzip, zstd, xz, bzip2, UTF-16 and a byte-order mark are told by
/// content and taken off. Reading counts towards `progress`, and throws once that is cancelled.
class InputFile {
public:
    InputFile(std::shared_ptr<const Source> source, Progress& progress);
    InputFile(const std::filesystem::path& path, Progress& progress);
    /// Opens a file again, for seek(). Throws if it has changed.
    InputFile(std::shared_ptr<const SeekIndex> index, Progress& progress);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    /// The next `count` bytes, or all that are left, without taking them. Valid until the next call.
    std::string_view peek(std::size_t count);
    /// Takes `count` bytes that have been peeked at.
    void skip(std::size_t count);
    /// Fills `out`, unless the content ends first.
    std::size_t read(std::span<char> out);
    /// Ends the content where `mark`, which must outlive this, next stands.
    void endAt(std::string_view mark);
    [[nodiscard]] const Source& source() const { return *m_source; }
    /// Bytes taken so far.
    [[nodiscard]] std::uint64_t position() const { return m_position; }
    /// Why decompression ended early, if it did.
    [[nodiscard]] const std::string& damage() const { return m_damage; }

    /// For opening the file again once it has been read. Null for a pipe.
    [[nodiscard]] std::shared_ptr<const SeekIndex> seekIndex() const { return m_noted; }
    /// Goes to a position of a file that was opened again. Only in plain and gzip files is that quicker than reading.
    void seek(std::uint64_t position);

private:
    void unwrap();
    [[nodiscard]] std::unique_ptr<ByteSource> bytesFrom(std::uint64_t offset) const;

    std::shared_ptr<const Source> m_source;
    std::shared_ptr<SeekIndex> m_noted;
    std::shared_ptr<const SeekIndex> m_index;
    std::string m_damage;
    std::unique_ptr<Lookahead> m_content;
    std::uint64_t m_position = 0;
    Progress& m_progress;
};

/// The whole of a small file. Errors name it.
std::string readWholeFile(const std::filesystem::path& path, const Limit& size);

} // namespace ringfire
