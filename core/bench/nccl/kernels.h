#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace ringfire::bench {

/// Where one stamp of a replay goes. The pointers are the device's.
struct StampTarget {
    std::uint64_t* ring; ///< kRingSlots of mapped host memory
    std::uint32_t* replay; ///< this stamp's own count of its launches, which never overlap
    std::uint32_t boundary;
    std::uint32_t perReplay; ///< stamps
};

cudaError_t launchStamp(cudaStream_t stream, StampTarget target);

/// Writes the smallest step, in ns, in which it saw the GPU's timer advance.
cudaError_t launchTimerProbe(cudaStream_t stream, std::uint64_t* step);

} // namespace ringfire::bench
