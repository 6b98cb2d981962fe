#pragma once

// What the GPU and the host agree on about a stamp. nvcc reads this too.

#include <cstdint>

#ifdef __CUDACC__
#define RINGFIRE_ANYWHERE __host__ __device__
#else
#define RINGFIRE_ANYWHERE
#endif

namespace ringfire::bench {

/// A stamp is one aligned word, so it cannot be torn: 48 bits of nanoseconds under a 16-bit lap tag.
constexpr std::uint64_t kStampTimeMask = (std::uint64_t{1} << 48) - 1;
constexpr std::uint64_t kLapTags = 0xFFFF;
/// Room for a whole batch of 500 replays of 100 collectives.
constexpr int kRingBits = 16;
constexpr std::uint64_t kRingSlots = std::uint64_t{1} << kRingBits;

/// The tag of the stamp with this number. 0 is left to mean an empty slot.
RINGFIRE_ANYWHERE constexpr std::uint64_t lapTag(std::uint64_t sequence, int ringBits)
{
    return (sequence >> ringBits) % kLapTags + 1;
}

RINGFIRE_ANYWHERE constexpr std::uint64_t packStamp(std::uint64_t sequence, std::uint64_t time, int ringBits)
{
    return lapTag(sequence, ringBits) << 48 | (time & kStampTimeMask);
}

} // namespace ringfire::bench
