#pragma once

#include <zstd.h>

#include <string>

namespace ringfire::test {

/// A piece of a pack that Ringfire has just written, decompressed.
inline std::string plainPieceOf(std::string_view piece)
{
    std::string plain(ZSTD_getFrameContentSize(piece.data(), piece.size()), '\0');
    ZSTD_decompress(plain.data(), plain.size(), piece.data(), piece.size());
    return plain;
}

} // namespace ringfire::test
