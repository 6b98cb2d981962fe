#pragma once

#include "core/base/units.h"

#include <algorithm>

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

/// A time with the digits that tell it from one `precision` away: "1.204 s", "41.25 ms".
std::string formatInstant(Nanos time, Nanos precision);
/// "12.3 ms from 1.2040 s".
std::string describeRange(TimeRange range);

} // namespace ringfire
