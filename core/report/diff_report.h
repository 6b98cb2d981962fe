#pragma once

#include "core/analysis/diff/diff.h"
#include "core/table/report.h"

namespace ringfire {

/// "Faster: a step takes 72.0 ms ± 1.0 ms over 5 steps, and took 100 ms ± 1.0 ms over 5 steps (-28.0%)." If a side has
/// no steps it says so, or is empty where the metric is not one of time.
std::string stepHeadline(const Diff& diff);
/// Its short form, "Faster: a step takes 72.0 ms, and took 100 ms." Empty unless both sides have steps.
std::string verdictHeadline(const Diff& diff);
/// Empty unless the verdict rests on too few steps, or the slowest steps moved in a way that the median did not.
std::string stepVerdictCaveat(const Diff& diff);
/// "summed over ranks and steps". Empty unless the totals are times, and sums.
std::string describeDiffSum(const Diff& diff);
/// "GPU time per step".
std::string diffMetricTitle(const Diff& diff);
/// "GPU time per step: 10.0 ms to 12.0 ms, +2.00 ms (+20.0%)".
std::string diffHeadline(const Diff& diff);

/// Lists at most `mostFrames` of the frames that changed.
Report diffReport(const std::shared_ptr<const Diff>& diff, std::size_t mostFrames);

} // namespace ringfire
