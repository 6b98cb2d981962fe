#include "core/import/pack/piece_codec.h"

#include "core/import/pack/section.h"

#include <zstd.h>

#include <bit>

namespace ringfire::pack {
namespace {

constexpr int kCompressionLevel = 7;
constexpr std::size_t kLongestVarint = 10;
constexpr unsigned kVarintBits = 7;
constexpr std::uint8_t kVarintGoesOn = 0x80;

// Unsigned, so that a difference may wrap around.
std::uint64_t zigzag(std::uint64_t value)
{
    return (value << 1) ^ (0 - (value >> 63));
}

std::uint64_t unzigzag(std::uint64_t value)
{
    return (value >> 1) ^ (0 - (value & 1));
}

/// Values that repeat compress better than their differences, so those must be a good deal shorter.
bool gainsByDifferences(std::span<const std::int64_t> integers)
{
    std::size_t plainBits = 0;
    std::size_t differenceBits = 0;
    std::uint64_t previous = 0;
    for (const std::uint64_t value : integers) {
        plainBits += std::bit_width(zigzag(value));
        differenceBits += std::bit_width(zigzag(value - previous));
        previous = value;
    }
    return differenceBits < plainBits - plainBits / 4;
}

/// Returns how many bytes it holds.
std::size_t decompressPiece(std::string_view piece, std::span<char> bytes)
{
    thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> kContext(ZSTD_createDCtx(),
                                                                                        ZSTD_freeDCtx);
    if (!kContext)
        throw std::bad_alloc();
    const std::size_t size =
        ZSTD_decompressDCtx(kContext.get(), bytes.data(), bytes.size(), piece.data(), piece.size());
    expectOfPack(ZSTD_isError(size) == 0, "a column cannot be decompressed");
    return size;
}

} // namespace

std::string encodeBytes(std::string_view bytes)
{
    thread_local const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> kContext(ZSTD_createCCtx(),
                                                                                        ZSTD_freeCCtx);
    if (!kContext)
        throw std::bad_alloc();
    std::string piece(ZSTD_compressBound(bytes.size()), '\0');
    const std::size_t size =
        ZSTD_compressCCtx(kContext.get(), piece.data(), piece.size(), bytes.data(), bytes.size(), kCompressionLevel);
    // With that much room, only memory can run out.
    if (ZSTD_isError(size) != 0)
        throw std::bad_alloc();
    return piece.substr(0, size);
}

std::string encodeIntegers(std::span<const std::int64_t> integers)
{
    const bool takesDifferences = gainsByDifferences(integers);
    std::string bytes(1, takesDifferences ? '\1' : '\0');
    std::uint64_t previous = 0;
    for (const std::uint64_t value : integers) {
        std::uint64_t rest = zigzag(value - previous);
        for (; rest >= kVarintGoesOn; rest >>= kVarintBits)
            bytes += static_cast<char>(rest | kVarintGoesOn);
        bytes += static_cast<char>(rest);
        previous = takesDifferences ? value : 0;
    }
    return encodeBytes(bytes);
}

void decodeBytes(std::string_view piece, std::span<char> bytes)
{
    expectOfPack(decompressPiece(piece, bytes) == bytes.size(), "a column of text is too short");
}

void decodeIntegers(std::string_view piece, std::span<std::int64_t> integers)
{
    const std::size_t room = 1 + integers.size() * kLongestVarint;
    const auto bytes = std::make_unique_for_overwrite<char[]>(room);
    const char* end = bytes.get() + decompressPiece(piece, {bytes.get(), room});
    const char* next = bytes.get();
    expectOfPack(next != end, "a column is empty");
    const std::uint64_t keptOfPrevious = *next++ != 0 ? UINT64_MAX : 0;
    std::uint64_t previous = 0;
    for (std::int64_t& integer : integers) {
        std::uint64_t value = 0;
        std::uint8_t byte = kVarintGoesOn;
        for (unsigned shift = 0; byte >= kVarintGoesOn; shift += kVarintBits) {
            if (next == end || shift >= 64)
                throw PackDamage("a column is too short");
            byte = static_cast<std::uint8_t>(*next++);
            value |= std::uint64_t{byte & (kVarintGoesOn - 1U)} << shift;
        }
        previous = (previous & keptOfPrevious) + unzigzag(value);
        integer = static_cast<std::int64_t>(previous);
    }
    expectOfPack(next == end, "a column is too long");
}

} // namespace ringfire::pack
