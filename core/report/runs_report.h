#pragma once

#include "core/model/recording.h"
#include "core/table/report.h"

namespace ringfire {

/// How a recording ended, what was inferred and what was left out, each with its name in front.
std::vector<std::string> remarksOn(const Recording& recording);

Report runsReport(std::vector<Recording> recordings);
/// What sets a run apart from others of its collective and ranks: "2 nodes, Ring/LL". Empty for the plainest.
std::string runVariant(const RecordedRun& run);

// What the tables of recorded rows share. Times are whole nanoseconds.
Cell wholeNanos(std::optional<double> nanos);
Cell middleOf(const std::optional<Timing>& time);
Cell lowOf(const std::optional<Timing>& time);
Cell highOf(const std::optional<Timing>& time);
Cell kindCell(std::optional<CollectiveKind> kind);
/// "float32 max, graph".
std::string typeText(const RecordedRow& row);
/// Of GB/s, without the unit.
std::string bandwidthText(double gigabytes);

} // namespace ringfire
