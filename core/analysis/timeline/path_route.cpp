#include "core/analysis/timeline/path_route.h"

#include "core/base/time_range.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

std::span<const RouteLeg> PathRoute::legsAround(TimeRange times) const
{
    auto first = std::ranges::lower_bound(legs, times.start, {}, &RouteLeg::reached);
    auto last = std::find_if(first, legs.end(), [&](const RouteLeg& leg) { return leg.range.start > times.end; });
    return {first == legs.begin() ? first : first - 1, last == legs.end() ? last : last + 1};
}

std::optional<std::size_t> PathRoute::nextLeg(std::optional<std::size_t> current, Nanos time, int direction,
                                              std::optional<std::size_t> rank) const
{
    std::ptrdiff_t leg = std::ranges::upper_bound(legs, time, {}, &RouteLeg::reached) - legs.begin();
    if (current)
        leg = static_cast<std::ptrdiff_t>(*current) + direction;
    else if (direction < 0)
        leg = std::min(leg, std::ssize(legs) - 1);
    for (; leg >= 0 && leg < std::ssize(legs); leg += direction) {
        if (legs[leg].longest && rank.value_or(legs[leg].rank) == legs[leg].rank)
            return leg;
    }
    return std::nullopt;
}

std::string PathRoute::describe(std::size_t leg, const Timeline& timeline) const
{
    const RouteLeg& one = legs[leg];
    const Rank& rank = timeline.capture().ranks[one.rank];
    return fmt::format("Critical path, {} of {}: {} on {}{}{}", formatCount(static_cast<std::int64_t>(leg + 1)),
                       formatCount(std::ssize(legs)), formatWeight(lengthOf(one.range), Unit::Time),
                       one.longest ? timeline.trackOf(*one.longest).label : "a thread",
                       timeline.capture().ranks.size() > 1 ? " of " + rank.label() : "",
                       one.inferred ? ", after an inferred wait" : "");
}

PathRoute routeOf(const JobPath& path, const Timeline& timeline, const Progress& progress)
{
    const StepIndices steps = path.stepsNumbered({});
    PathRoute route{.quality = path.qualityOf(steps)};
    Nanos reached = INT64_MIN;
    for (const std::size_t step : steps) {
        progress.throwIfCancelled();
        const std::size_t firstOfStep = route.legs.size();
        Nanos longest = 0;
        for (const PathStretch& stretch : path.pathOf(path.unchanged(), step)) {
            const TimeRange range =
                timeline.onAxis(stretch.rank, {stretch.recorded.start + stretch.cut, stretch.recorded.end});
            const std::uint32_t track = timeline.trackNumber({stretch.rank, stretch.place});
            const bool stays = route.legs.size() > firstOfStep && route.legs.back().rank == stretch.rank
                && route.legs.back().track == track;
            if (!stays) {
                route.legs.push_back({stretch.rank, track, range, stretch.inferred});
                longest = 0;
            }
            RouteLeg& leg = route.legs.back();
            leg.range.end = std::max(leg.range.end, range.end);
            leg.reached = reached = std::max(reached, range.end);
            forEachShare(path.unchanged(), stretch, [&](const PathShare& share) {
                if (share.event && share.time > longest) {
                    longest = share.time;
                    leg.longest = SliceId{stretch.rank, *share.event};
                }
            });
        }
    }
    return route;
}

} // namespace ringfire
