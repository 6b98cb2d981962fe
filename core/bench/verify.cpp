#include "core/bench/verify.h"

#include "core/bench/numbers.h"

#include <algorithm>
#include <cstring>

namespace ringfire::bench {
namespace {

/// Inputs repeat after this many elements, so that gigabytes are written and checked at the speed of a
/// copy. It is a prime, so that a chunk in the wrong place still shows.
constexpr std::size_t kPeriod = 4093;
constexpr std::size_t kPeriodsAtOnce = 256;
constexpr int kSumOfAll = -1;

bool reduces(CollectiveKind kind)
{
    return kind == CollectiveKind::AllReduce || kind == CollectiveKind::Reduce || kind == CollectiveKind::ReduceScatter;
}

int inputValue(const Call& call, int rank, std::size_t index, std::uint32_t seed)
{
    std::uint64_t hash = (index * 0x1'0001 + seed) * 0x9E37'79B9'7F4A'7C15 + static_cast<std::uint64_t>(rank);
    hash = (hash ^ hash >> 31) * 0xD6E8'FEB8'6659'FD93;
    const int limit = largestExact(call.type);
    const int terms = reduces(call.kind) ? call.ranks : 1;
    // With more ranks than the type can count, they take turns to add something.
    if (terms > limit)
        return (static_cast<std::size_t>(rank) + index) % static_cast<std::size_t>(terms)
                < static_cast<std::size_t>(limit)
            ? static_cast<int>(hash >> 63)
            : 0;
    return static_cast<int>((hash >> 32) % static_cast<std::uint64_t>(limit / terms + 1));
}

/// A stretch of some buffer, and the stretch of one rank's input, or of the sum of all, that belongs there.
struct Piece {
    std::size_t offset; ///< in bytes
    std::size_t count;
    int source;
    std::size_t sourceIndex;
};

/// Calls `visit` with the offset and the right bytes of each part of a piece.
void forEachPart(const Call& call, const Piece& piece, std::uint32_t seed, auto visit)
{
    const std::size_t size = elementSize(call.type);
    std::vector<std::byte> bytes(std::min(piece.count, kPeriod * kPeriodsAtOnce) * size);
    for (std::size_t i = 0; i < std::min(piece.count, kPeriod); ++i) {
        const std::size_t index = (piece.sourceIndex + i) % kPeriod;
        int value = piece.source == kSumOfAll ? 0 : inputValue(call, piece.source, index, seed);
        for (int rank = 0; piece.source == kSumOfAll && rank < call.ranks; ++rank)
            value += inputValue(call, rank, index, seed);
        storeNumber(call.type, value, &bytes[i * size]);
    }
    for (std::size_t at = kPeriod * size; at < bytes.size(); at += kPeriod * size)
        std::memcpy(&bytes[at], bytes.data(), std::min(kPeriod * size, bytes.size() - at));
    for (std::size_t at = 0; at < piece.count * size; at += bytes.size())
        visit(piece.offset + at,
              std::span<const std::byte>(bytes).first(std::min(bytes.size(), piece.count * size - at)));
}

std::vector<Piece> expectedOutput(const Call& call, std::size_t offset)
{
    using enum CollectiveKind;
    const std::size_t ownChunk = static_cast<std::size_t>(call.rank) * call.count;
    if ((call.kind == Reduce || call.kind == Gather) && call.rank != 0)
        return {};
    if (reduces(call.kind))
        return {{offset, call.count, kSumOfAll, call.kind == ReduceScatter ? ownChunk : 0}};
    if (call.kind == Broadcast || call.kind == Scatter)
        return {{offset, call.count, 0, call.kind == Scatter ? ownChunk : 0}};
    if (call.kind == SendRecv)
        return {{offset, call.count, (call.rank + call.ranks - 1) % call.ranks, 0}};
    std::vector<Piece> pieces;
    for (int rank = 0; rank < call.ranks; ++rank, offset += call.chunkBytes())
        pieces.push_back({offset, call.count, rank, call.kind == AllToAll ? ownChunk : 0});
    return pieces;
}

} // namespace

void fillBuffers(Backend& backend, int communicator, std::size_t areaBytes, const Call& call, std::uint32_t seed)
{
    // No right answer has every bit set, in any type.
    const std::vector<std::byte> poison(std::min(call.receiveBytes(), std::size_t{4} << 20), std::byte{0xFF});
    const Call::Offsets offsets = call.offsets(areaBytes, 0);
    for (std::size_t at = 0; at < call.receiveBytes(); at += poison.size())
        backend.write(communicator, offsets.receive + at,
                      std::span(poison).first(std::min(poison.size(), call.receiveBytes() - at)));
    forEachPart(
        call, {offsets.send, call.sendBytes() / elementSize(call.type), call.rank, 0}, seed,
        [&](std::size_t offset, std::span<const std::byte> bytes) { backend.write(communicator, offset, bytes); });
}

std::optional<std::int64_t> countWrong(Backend& backend, int communicator, std::size_t areaBytes, const Call& call,
                                       std::uint32_t seed)
{
    using enum CollectiveKind;
    if (call.kind == Barrier || (call.inPlace && (call.kind == AllToAll || call.kind == SendRecv)))
        return std::nullopt;
    const std::size_t size = elementSize(call.type);
    std::int64_t wrong = 0;
    std::vector<std::byte> found;
    for (const Piece& piece : expectedOutput(call, call.offsets(areaBytes, 0).receive)) {
        forEachPart(call, piece, seed, [&](std::size_t offset, std::span<const std::byte> right) {
            found.resize(right.size());
            backend.read(communicator, offset, found);
            if (std::memcmp(found.data(), right.data(), right.size()) == 0)
                return;
            for (std::size_t at = 0; at < right.size(); at += size)
                wrong += std::memcmp(&found[at], &right[at], size) == 0 ? 0 : 1;
        });
    }
    return wrong;
}

} // namespace ringfire::bench
