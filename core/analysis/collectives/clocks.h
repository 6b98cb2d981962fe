#pragma once

#include "core/analysis/collectives/collective_match.h"

namespace ringfire {

/// What the ends of matched collectives show of the ranks' clocks. There is no error for clocks that agree to within
/// what those ends can tell, nor for ranks that no collective joins to the others.
Clocks compareClocks(const Capture& capture, const std::vector<Match>& matches);

/// "Judging by when collectives end, the clock of rank 2 is off by 3.10 ms …". Empty if all agree.
std::string describeClockErrors(const Capture& capture, const Clocks& clocks);

} // namespace ringfire
