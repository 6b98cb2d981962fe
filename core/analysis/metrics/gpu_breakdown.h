#pragma once

#include "core/analysis/metrics/metrics.h"

namespace ringfire {

/// `times` are by the rank's own clock, sorted and apart. They cut what ran on GPUs, and leave Gloo's calls whole.
RankBreakdown breakDown(const Capture& capture, const Rank& rank, const Progress& progress,
                        const std::vector<TimeRange>& times = {{INT64_MIN, INT64_MAX}});

} // namespace ringfire
