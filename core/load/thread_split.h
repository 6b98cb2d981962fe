#pragma once

#include <algorithm>
#include <cstddef>

namespace ringfire {

/// Whole files are read side by side when there are enough of them, and spare threads share a file's chunks.
struct ThreadSplit {
    ThreadSplit(std::size_t files, unsigned threads)
        : filesAtOnce(static_cast<unsigned>(std::clamp<std::size_t>(files / 2, 1, threads)))
        , threadsPerFile((threads + filesAtOnce - 1) / filesAtOnce)
    {
    }

    unsigned filesAtOnce;
    unsigned threadsPerFile;
};

} // namespace ringfire
