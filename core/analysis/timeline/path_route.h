#pragma once

#include "core/analysis/path/job_path.h"
#include "core/analysis/timeline/timeline.h"

namespace ringfire {

/// A stretch of the critical path that stays on one thread or stream.
struct RouteLeg {
    std::uint32_t rank = 0;
    std::uint32_t track = 0; ///< by the numbers of the Timeline
    TimeRange range; ///< on the axis
    bool inferred = false; ///< the hop that leads to it is
    std::optional<SliceId> longest; ///< the event with most time on it
    /// The latest end of this leg and those before it. Clocks that are not aligned can make the legs overlap.
    Nanos reached = 0;
};

/// The recorded critical path through all steps, on a timeline's axis.
struct PathRoute {
    std::vector<RouteLeg> legs; ///< in the path's order
    ReplayQuality quality;

    /// Those within some times, and one on either side.
    [[nodiscard]] std::span<const RouteLeg> legsAround(TimeRange times) const;
    /// The next one in a direction that has an event, and is on `rank` if that is given. Without a `current` leg it
    /// starts with the one at `time`.
    [[nodiscard]] std::optional<std::size_t> nextLeg(std::optional<std::size_t> current, Nanos time, int direction,
                                                     std::optional<std::size_t> rank) const;
    /// "Critical path, 3 of 42: 12.0 ms on stream 7 of rank 2, after an inferred wait".
    [[nodiscard]] std::string describe(std::size_t leg, const Timeline& timeline) const;
};

PathRoute routeOf(const JobPath& path, const Timeline& timeline, const Progress& progress);

} // namespace ringfire
