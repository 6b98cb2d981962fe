#pragma once

#include <memory>
#include <span>
#include <string>

namespace ringfire {

/// Bytes that can be read once, from the start: a file, or a decoder on top of another source.
class ByteSource {
public:
    virtual ~ByteSource() = default;
    /// Reads at least one byte, or returns 0 at the end.
    virtual std::size_t read(std::span<char> out) = 0;
};

// A decoder that meets damage ends there and says why in `damage`, which must outlive it.
std::unique_ptr<ByteSource> decodeGzip(std::unique_ptr<ByteSource> source, std::string& damage);
std::unique_ptr<ByteSource> decodeZstd(std::unique_ptr<ByteSource> source, std::string& damage);
/// UTF-16 in, UTF-8 out.
std::unique_ptr<ByteSource> decodeUtf16(std::unique_ptr<ByteSource> source, bool bigEndian);

} // namespace ringfire
