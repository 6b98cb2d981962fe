#pragma once

#include "core/sql/sql_query.h"
#include "core/table/report.h"

namespace ringfire {

/// The id of a slice leads to it on the timeline, and so does the rest of its row.
Table queryTable(const std::shared_ptr<const QueryResult>& result);
Report queryReport(const std::shared_ptr<const QueryResult>& result);

} // namespace ringfire
