#pragma once

#include "core/import/logs/log_records.h"

namespace ringfire {

/// Joins the files of one job, which chooseJob() picks. If they hold several runs, it is of the last that failed, or
/// else of the last.
JobLog joinLogs(const std::vector<const LogRecords*>& files, std::optional<Nanos> recordedAt = {});

} // namespace ringfire
