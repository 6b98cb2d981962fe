#pragma once

#include "core/analysis/metrics/metrics.h"
#include "core/base/time_range.h"

// Measuring a rank within many ranges in one pass over its events. A profiler's schedule leaves a range for each of its
// cycles. `times` are by the rank's own clock, sorted and apart.

namespace ringfire {

/// `times` take the place of the filter's. The metric is one of a rank's own time, and so not the critical path.
void weighRankWithin(const Rank& rank, Metric metric, const Filter& filter, const std::vector<TimeRange>& times,
                     const Progress& progress, Weights& weights);

/// As breakDown().
RankBreakdown breakDownWithin(const Capture& capture, const Rank& rank, const std::vector<TimeRange>& times,
                              const Progress& progress);

/// Visits each part of `range` that lies in `times`.
void forEachOverlap(TimeRange range, const std::vector<TimeRange>& times, auto visit)
{
    for (auto other = std::ranges::upper_bound(times, range.start, {}, &TimeRange::end);
         other != times.end() && other->start < range.end; ++other)
        visit(overlapOf(*other, range));
}

} // namespace ringfire
