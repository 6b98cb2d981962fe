#pragma once

#include "core/model/plan.h"

namespace ringfire::bench {

/// Groups that run at once. No rank is in two of them.
using Round = std::vector<std::vector<int>>;

/// The rounds of a plan's split. `hosts` numbers the host of each rank, from 0 and without gaps. Throws an Error if the
/// split would measure nothing on these hosts.
std::vector<Round> roundsOf(const Plan& plan, const std::vector<int>& hosts);

/// The group of a rank by a formula of NCCL_TESTS_SPLIT, such as "MOD 8" or "&0x7". Throws an Error for anything else.
int colourOf(std::string_view formula, int rank);

} // namespace ringfire::bench
