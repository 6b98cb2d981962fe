#pragma once

#include "core/sql/sql_source.h"
#include "core/sql/sql_table.h"

// Perfetto's threads and processes. A stream is a thread and a GPU is a process, and a thread's utid is its track's id.

namespace ringfire {

SqlTable threadTrackSqlTable(SqlSource& source, const Progress& progress);
SqlTable threadSqlTable(SqlSource& source, const Progress& progress);
SqlTable processSqlTable(SqlSource& source, const Progress& progress);
/// By track: the columns that thread_slice adds to a slice.
SqlTable threadDetailsSqlTable(SqlSource& source, const Progress& progress);

} // namespace ringfire
