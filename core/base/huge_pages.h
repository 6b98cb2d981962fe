#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace ringfire {

/// Asks for huge pages under a very large block. Cancelled work ends only once it has freed its memory, and giving
/// back a gigabyte of small pages can take a fifth of a second. The kernel is free to ignore this.
inline void preferHugePages(void* block, std::size_t bytes)
{
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    // From this size glibc gives a block its own mapping, and a half-used last page wastes little.
    constexpr std::size_t kLeastBytes = 16 * kHugePage;
    if (bytes >= kLeastBytes && std::align(kHugePage, kHugePage, block, bytes))
        madvise(block, bytes - bytes % kHugePage, MADV_HUGEPAGE);
}

} // namespace ringfire
