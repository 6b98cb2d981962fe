#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace ringfire {

/// Bytes that can be read once, from the start: a file, or a decoder on top of another source.
class ByteSource {
public:
    virtual ~ByteSource() = default;
    /// Reads at least one byte, or returns 0 at the end.
    virtual std::size_t read(std::span<char> out) = 0;
};

/// A place in a gzip file from which it can be inflated.
struct GzipPoint {
    struct State;
    std::uint64_t fileOffset = 0;
    std::uint64_t contentOffset = 0;
    std::shared_ptr<const State> state;
};

// A decoder that meets damage ends there and says why in `damage`, which must outlive it.
/// Adds to `points`, if they are given, as it goes.
std::unique_ptr<ByteSource> decodeGzip(std::unique_ptr<ByteSource> source, std::string& damage,
                                       std::vector<GzipPoint>* points);
/// `source` starts at the point's offset in the file.
std::unique_ptr<ByteSource> resumeGzip(std::unique_ptr<ByteSource> source, std::string& damage, const GzipPoint& point);
std::unique_ptr<ByteSource> decodeZstd(std::unique_ptr<ByteSource> source, std::string& damage);
std::unique_ptr<ByteSource> decodeXzOrBzip2(std::unique_ptr<ByteSource> source, std::string& damage);
/// UTF-16 in, UTF-8 out.
std::unique_ptr<ByteSource> decodeUtf16(std::unique_ptr<ByteSource> source, bool bigEndian);

} // namespace ringfire
