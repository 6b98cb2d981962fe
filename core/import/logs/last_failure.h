#pragma once

#include "core/import/logs/log_records.h"

// A log that is appended to holds the failures of every attempt, and only the last is of interest.

namespace ringfire {

/// Gives `out` the last hang among the watchdog's records, each with its global rank and its group.
void settleLastHang(std::vector<TimeoutRecord> timeouts, const std::vector<ProgressRecord>& progress, JobLog& out);
/// Then gives it the ends of the last attempt, and takes the hang away if that was in an earlier one.
void settleLastEnds(std::vector<LoggedExit> exits, const std::vector<LoggedException>& exceptions, JobLog& out);

} // namespace ringfire
