#pragma once

#include "core/analysis/advice/advice_context.h"

namespace ringfire {

/// By falling idle time, and then by falling time in the calls.
std::vector<IdleSite> findIdleSites(const AdviceContext& context);

} // namespace ringfire
