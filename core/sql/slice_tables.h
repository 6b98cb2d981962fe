#pragma once

#include "core/sql/sql_source.h"
#include "core/sql/sql_table.h"

// Perfetto's tables of slices. They read the capture in place, and must not outlive their source.

namespace ringfire {

SqlTable sliceSqlTable(SqlSource& source, const Progress& progress);
/// Slices with their thread and process.
SqlTable threadSliceSqlTable(SqlSource& source, const Progress& progress);
SqlTable ancestorSqlTable(SqlSource& source, const Progress& progress);
SqlTable descendantSqlTable(SqlSource& source, const Progress& progress);
/// From each launch to its GPU work.
SqlTable flowSqlTable(SqlSource& source, const Progress& progress);

} // namespace ringfire
