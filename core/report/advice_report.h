#pragma once

#include "core/analysis/advice/advice.h"
#include "core/table/report.h"

namespace ringfire {

Report adviceReport(const std::shared_ptr<const Advice>& advice);

/// The places where the GPU is waited for or runs dry. Each row leads to its stack.
Table idleSiteTable(const std::shared_ptr<const Advice>& advice);

/// Why a check that allows gains of up to this share of a step would fail. Empty if it passes.
std::vector<std::string> failuresAbove(const Advice& advice, double percent);

} // namespace ringfire
