#pragma once

#include "core/analysis/flame/flame.h"

namespace ringfire {

/// The timed events of some frames. A count of 0 means that none is recorded, and not that there was no call.
struct Calls {
    std::int64_t count = 0;
    Nanos time = 0; ///< of whole events, even where a filter cuts their weight

    [[nodiscard]] std::optional<Nanos> mean() const { return count > 0 ? std::optional(time / count) : std::nullopt; }
};

/// One event, or both pieces of a collective that was cut into wait and transfer.
struct TimedCall {
    NodeId node;
    Nanos duration;
    const Rank& rank; ///< it may last no longer than the visits of its calls
    std::size_t rankIndex;
    EventPlace place;
};

/// Visits the calls of the nodes that are marked in `wanted`, among those that pass a filter. GPU work passes as it
/// does for its weight. A call on a thread passes if it overlaps the step and the times.
void forEachCall(const Capture& capture, const Filter& filter, const std::vector<std::uint8_t>& wanted,
                 const Progress& progress, const std::function<void(const TimedCall&)>& visit);

std::vector<Calls> callsByNode(const Capture& capture, const Filter& filter, const Progress& progress);
/// Only calls on the stacks of the flame graph count.
std::vector<Calls> callsByFrame(const Capture& capture, const Flame& flame, const std::vector<Calls>& byNode);

} // namespace ringfire
