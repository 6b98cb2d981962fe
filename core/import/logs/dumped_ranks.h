#pragma once

#include "core/import/logs/log_records.h"

namespace ringfire {

/// Gives `out` the dumped processes that are ranks, and their numbers as far as names and its other records tell.
void settleDumpedRanks(const std::vector<const LogRecords*>& files, JobLog& out);

} // namespace ringfire
