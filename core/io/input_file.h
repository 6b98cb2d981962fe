#pragma once

#include "core/base/limits.h"
#include "core/base/progress.h"
#include "core/io/byte_source.h"

#include <filesystem>
#include <string_view>

namespace ringfire {

class Lookahead;

/// A file's content, whatever it is wrapped in: gzip, zstd, UTF-16 and a byte-order mark are told by
/// content and taken off. Reading counts towards `progress`, and throws once that is cancelled.
class InputFile {
public:
    InputFile(const std::filesystem::path& path, Progress& progress);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    /// The next `count` bytes, or all that are left, without taking them. Valid until the next call.
    std::string_view peek(std::size_t count);
    /// Takes `count` bytes that have been peeked at.
    void skip(std::size_t count);
    /// Fills `out`, unless the content ends first.
    std::size_t read(std::span<char> out);
    /// Bytes taken so far.
    [[nodiscard]] std::uint64_t position() const { return m_position; }
    /// Why decompression ended early, if it did.
    [[nodiscard]] const std::string& damage() const { return m_damage; }

private:
    std::string m_damage;
    std::unique_ptr<Lookahead> m_content;
    std::uint64_t m_position = 0;
    const Progress& m_progress;
};

/// The whole of a small file. Errors name it.
std::string readWholeFile(const std::filesystem::path& path, const Limit& size);

} // namespace ringfire
