#pragma once

#include "core/analysis/metrics/metrics.h"
#include "core/table/view_state.h"

// What a capture holds, and so which views it can fill.

namespace ringfire {

std::size_t eventCountOf(const Capture& capture);
/// "8 ranks on NVIDIA H100 · 8 traces, 8 snapshots · 4,100,000 events".
std::string describeContents(const Capture& capture);
/// "Sum of 2 ranks and all steps". Empty if the filter leaves one of each.
std::string describeSum(const Capture& capture, Metric metric, const Filter& filter);
/// "1 file has warnings", "2 files were not opened" or "3 notes". Empty if there are no problems.
std::string describeProblems(const std::vector<Problem>& problems);

/// How to record what a view needs. Empty if the capture can fill it.
std::string_view whatViewLacks(Tab tab, const Capture& capture);
/// The view that a capture opens on: the Overview, unless it is only stacks.
Tab firstViewOf(const Capture& capture);

} // namespace ringfire
