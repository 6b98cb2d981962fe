#pragma once

#include "core/base/units.h"

#include <algorithm>
#include <span>

namespace ringfire {

constexpr Nanos lengthOf(TimeRange range)
{
    return range.end - range.start;
}

/// Of no length if they do not meet.
constexpr TimeRange overlapOf(TimeRange a, TimeRange b)
{
    const Nanos start = std::max(a.start, b.start);
    return {start, std::max(start, std::min(a.end, b.end))};
}

/// Visits each part of `range` that lies in `times`, which are sorted and apart.
void forEachOverlap(TimeRange range, std::span<const TimeRange> times, auto visit)
{
    for (auto other = std::ranges::upper_bound(times, range.start, {}, &TimeRange::end);
         other != times.end() && other->start < range.end; ++other)
        visit(overlapOf(*other, range));
}

/// How much of `range` lies in `times`, which are sorted and apart.
inline Nanos timeWithin(TimeRange range, std::span<const TimeRange> times)
{
    Nanos time = 0;
    forEachOverlap(range, times, [&](TimeRange part) { time += lengthOf(part); });
    return time;
}

/// A time with the digits that tell it from one `precision` away: "1.204 s", "41.25 ms".
std::string formatInstant(Nanos time, Nanos precision);
/// "12.3 ms from 1.2040 s".
std::string describeRange(TimeRange range);

} // namespace ringfire
