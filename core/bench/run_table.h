#pragma once

#include "core/model/run.h"

namespace ringfire::bench {

// A run as text, a piece at a time, in the columns of nccl-tests and then some of our own.

std::string runHeader(const Run& run);
/// The last row, under column titles if it is the first of its operation.
std::string lastRowLines(const Run& run);
std::string overheadLine(const OverheadRow& row);
std::string runFooter(const Run& run);

} // namespace ringfire::bench
