#include "core/bench/verify.h"

#include "core/bench/numbers.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ringfire::bench {
namespace {

/// Inputs repeat after this many elements, so that gigabytes are written and checked at the speed of a
/// copy. It is a prime, so that a chunk in the wrong place still shows.
constexpr std::size_t kPeriod = 4093;
constexpr std::size_t kPeriodsAtOnce = 256;
constexpr int kReductionOfAll = -1;

std::uint64_t hashOfElement(int rank, std::size_t index, std::uint32_t seed)
{
    std::uint64_t hash = (index * 0x1'0001 + seed) * 0x9E37'79B9'7F4A'7C15 + static_cast<std::uint64_t>(rank);
    hash = (hash ^ hash >> 31) * 0xD6E8'FEB8'6659'FD93;
    return hash ^ hash >> 32;
}

/// Any bits will do for what is only copied, and for sums that wrap around.
bool takesAnyBits(const Call& call)
{
    return !isReducing(call.kind) || (call.reduction == Reduction::Sum && !isFloating(call.type));
}

/// NCCL multiplies each term of such an average by the reciprocal of their number, so that no result is exact.
bool isRounded(const Call& call)
{
    return isReducing(call.kind) && call.reduction == Reduction::Avg && isFloating(call.type);
}

/// A whole number, chosen so that the reduction has one answer in any order.
double termOf(const Call& call, int rank, std::size_t index, std::uint32_t seed)
{
    const std::uint64_t hash = hashOfElement(rank, index, seed);
    const auto limit =
        call.type == DataType::Double ? std::uint64_t{1} << 53 : static_cast<std::uint64_t>(largestExact(call.type));
    const auto ranks = static_cast<std::uint64_t>(call.ranks);
    // Ranks take turns where not all can give something.
    const std::uint64_t turn = (static_cast<std::uint64_t>(rank) + index) % ranks;
    const auto upTo = [&](std::uint64_t most) { return static_cast<double>((hash >> 1) % (most + 1)); };
    if (call.reduction == Reduction::Prod)
        return turn < 6 ? 1 + upTo(1) : 1;
    if (isRounded(call))
        return turn == 0 ? 128 + upTo(128) : 0;
    const bool isSum = call.reduction == Reduction::Sum || call.reduction == Reduction::Avg;
    const double size = !isSum ? upTo(limit) : ranks > limit ? (turn < limit ? upTo(1) : 0) : upTo(limit / ranks);
    return isFloating(call.type) && hash % 2 == 1 ? 0 - size : size;
}

double reductionOf(const Call& call, std::size_t index, std::uint32_t seed)
{
    double result = termOf(call, 0, index, seed);
    for (int rank = 1; rank < call.ranks; ++rank) {
        const double term = termOf(call, rank, index, seed);
        switch (call.reduction) {
        case Reduction::Prod: result *= term; break;
        case Reduction::Max: result = std::max(result, term); break;
        case Reduction::Min: result = std::min(result, term); break;
        default: result += term;
        }
    }
    return call.reduction == Reduction::Avg ? result / call.ranks : result;
}

/// Of one rank's input, or of the reduction of all.
void storeElement(const Call& call, int source, std::size_t index, std::uint32_t seed, std::byte* out)
{
    if (!takesAnyBits(call))
        return storeNumber(
            call.type, source == kReductionOfAll ? reductionOf(call, index, seed) : termOf(call, source, index, seed),
            out);
    std::uint64_t bits = source == kReductionOfAll ? 0 : hashOfElement(source, index, seed);
    for (int rank = 0; source == kReductionOfAll && rank < call.ranks; ++rank)
        bits += hashOfElement(rank, index, seed);
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(out, &bits, elementSize(call.type));
}

bool isRight(const Call& call, const std::byte* found, const std::byte* right)
{
    // Neighbours among positive floats are neighbours as integers.
    constexpr std::uint64_t kMostSteps = 3;
    std::uint64_t a = 0;
    std::uint64_t b = 0;
    std::memcpy(&a, found, elementSize(call.type));
    std::memcpy(&b, right, elementSize(call.type));
    return std::max(a, b) - std::min(a, b) <= (isRounded(call) ? kMostSteps : 0);
}

/// A stretch of some buffer, and the stretch of one rank's input, or of the reduction of all, that belongs there.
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
    for (std::size_t i = 0; i < std::min(piece.count, kPeriod); ++i)
        storeElement(call, piece.source, (piece.sourceIndex + i) % kPeriod, seed, &bytes[i * size]);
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
    if ((call.kind == Reduce || call.kind == Gather) && call.rank != call.root)
        return {};
    if (isReducing(call.kind))
        return {{offset, call.count, kReductionOfAll, call.kind == ReduceScatter ? ownChunk : 0}};
    if (call.kind == Broadcast || call.kind == Scatter)
        return {{offset, call.count, call.root, call.kind == Scatter ? ownChunk : 0}};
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
    // Few right answers have every bit set.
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
                wrong += isRight(call, &found[at], &right[at]) ? 0 : 1;
        });
    }
    return wrong;
}

} // namespace ringfire::bench
