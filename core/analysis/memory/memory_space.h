#pragma once

#include "core/base/progress.h"
#include "core/model/memory.h"

namespace ringfire {

/// What the allocator holds at some moment. What the capture does not tell is left unset.
struct Space {
    Bytes live = 0;
    std::optional<Bytes> reserved;
    std::optional<Bytes> unused; ///< reserved but not live
    /// The widest gap between live blocks in a segment outside private pools, on any stream.
    std::optional<Bytes> largestFreeBlock;
    /// The part of `unused` that only CUDA graphs and other owners of private pools can have.
    std::optional<Bytes> unusedInPrivatePools;
    /// The part of `unused` by which live blocks are larger than what was asked for.
    std::optional<Bytes> padding;
};

Space spaceAt(const DeviceMemory& device, Moment moment);

struct OomDetails {
    OutOfMemory oom;
    Space space;

    /// "requested 2.00 GiB. Free on the device: 1.20 GiB. ...".
    [[nodiscard]] std::string describe() const;
};

/// In their order. A job that retries can fail without end, so only the last hundred have their gaps measured.
std::vector<OomDetails> oomDetails(const DeviceMemory& device, const Progress& progress);

} // namespace ringfire
