#pragma once

#include "core/base/error.h"

#include <atomic>
#include <cstdint>

namespace ringfire {

/// Shared between long work and whoever watches it, on any threads.
struct Progress {
    std::atomic<std::uint64_t> bytesRead = 0;
    std::atomic<std::uint64_t> bytesTotal = 0;
    std::atomic<bool> cancelled = false;

    void throwIfCancelled() const
    {
        if (cancelled.load(std::memory_order_relaxed))
            throw Cancelled();
    }
    /// For tight loops: looks only now and then.
    void throwIfCancelled(std::size_t iteration) const
    {
        if (iteration % 4096 == 0)
            throwIfCancelled();
    }
};

} // namespace ringfire
