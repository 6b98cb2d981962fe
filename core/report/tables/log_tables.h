#pragma once

#include "core/analysis/job/job_analysis.h"
#include "core/table/table.h"

// What a job's logs and stack dumps say. Each table has no rows if there is no such record.

namespace ringfire {

/// A row for each host, with its ranks, versions and transports.
Table loggedHostTable(const std::shared_ptr<const JobAnalysis>& job);
/// A row for each operation and size, with the most bytes first.
Table loggedCallTable(const std::shared_ptr<const JobAnalysis>& job);
/// A row for each call that timed out.
Table loggedTimeoutTable(const std::shared_ptr<const JobAnalysis>& job);
/// A row for each stack that py-spy found.
Table stackGroupTable(const std::shared_ptr<const JobAnalysis>& job);

/// All of it. Unknown without logs.
Cell logsJson(const std::shared_ptr<const JobAnalysis>& job);

} // namespace ringfire
