#pragma once

#include "core/model/what_if.h"

// A change as the command line spells it, and as people read it. An Error of these names `flag`.

namespace ringfire {

/// Reads `PATTERN=FACTOR@RANKS`. The pattern ends at the last equals sign. The ranks may be left out, and so may the
/// pattern of a target that needs none.
WhatIf parseWhatIf(WhatIf::Target target, std::string_view text, std::string_view flag);
/// Reads "0,4-7".
std::vector<int> parseRankList(std::string_view text, std::string_view flag);
/// Throws an Error if it is negative, too large or no number.
void checkFactor(double factor, std::string_view spelled, std::string_view flag);

/// The flags of `ringfire-cli path` that make these changes, quoted for a shell.
std::string flagsOf(const std::vector<WhatIf>& changes);

/// "aten::mm on rank 2".
std::string describeTarget(const WhatIf& change);
/// "takes 50% of its time", "takes no time".
std::string describeFactor(const WhatIf& change);

} // namespace ringfire
