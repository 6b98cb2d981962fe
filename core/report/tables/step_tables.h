#pragma once

#include "core/analysis/steps/step_listing.h"
#include "core/table/table.h"

namespace ringfire {

/// "decode", or "unknown phase".
std::string_view batchPhaseTitle(std::optional<BatchPhase> phase);

/// People are shown only the columns that some step can fill.
Table stepTable(const std::shared_ptr<const StepListing>& listing);
/// The same with only some rows of the listing.
Table stepTable(const std::shared_ptr<const StepListing>& listing, std::vector<StepRow> rows);
Table batchPhaseTable(const std::shared_ptr<const StepListing>& listing);
/// The matched kernels of graphs by operator, the most time first.
Table graphOperatorTable(const std::shared_ptr<const StepListing>& listing);

/// Where the steps come from, in a sentence. Empty if there are none.
std::string describeStepSource(const StepListing& listing);
/// How many kernels of graphs have stacks, in a sentence or two. Empty if no graph is replayed.
std::string describeGraphCoverage(const GraphCoverage& graphs);

} // namespace ringfire
