#pragma once

#include "core/analysis/steps/step_listing.h"
#include "core/table/report.h"

namespace ringfire {

/// People are shown `top` steps, the slow ones before any other.
Report stepsReport(const std::shared_ptr<const StepListing>& listing, std::size_t top);

} // namespace ringfire
