#pragma once

#include "core/model/plan.h"

namespace ringfire::bench {

/// One rank's arguments to a collective.
struct Call {
    CollectiveKind kind = CollectiveKind::Barrier;
    DataType type = DataType::Float;
    std::size_t count = 0;
    bool inPlace = false;
    int rank = 0;
    int ranks = 1;
    Reduction reduction = Reduction::Sum;
    int root = 0;

    /// Of `count` elements.
    [[nodiscard]] std::size_t chunkBytes() const { return count * elementSize(type); }
    /// The size that nccl-tests prints, which is also all the room that either buffer needs.
    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] std::size_t sendBytes() const;
    [[nodiscard]] std::size_t receiveBytes() const;

    // A backend has one allocation for each communicator: an area to send from, then one to receive in.
    // These are offsets into it. Like nccl-tests, successive calls step through the areas to miss the caches.
    struct Offsets {
        std::size_t send;
        std::size_t receive;
    };
    [[nodiscard]] Offsets offsets(std::size_t areaBytes, std::size_t iteration) const;
};

/// The size of an area that has room for a call of `bytes`.
std::size_t areaFor(std::size_t bytes);

} // namespace ringfire::bench
