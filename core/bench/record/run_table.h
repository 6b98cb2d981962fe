#pragma once

#include "core/model/run.h"

namespace ringfire::bench {

// A run as text, a piece at a time, in the columns of nccl-tests and then some of our own.

std::string runHeader(const Run& run);
/// The same for all rows that belong under them.
std::string columnTitles(const RunRow& row);
std::string rowLine(const RunRow& row, int ranks);
std::string overheadLine(const OverheadRow& row);
/// `isWhole` if every stage has ended.
std::string runFooter(const Run& run, bool isWhole, std::optional<double> averageBandwidth);

/// Its hosts if it holds all their ranks, "n1 + n2", and otherwise its ranks.
std::string nameOfGroup(const Run& run, const std::vector<int>& group);
/// As in nccl-tests, a tenth less than the least still passes.
bool isBelowLeastBandwidth(const Plan& plan, std::optional<double> averageBandwidth);

} // namespace ringfire::bench
