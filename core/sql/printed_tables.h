#pragma once

#include "core/sql/sql_source.h"
#include "core/sql/sql_table.h"

// What the commands print, with the columns of their CSV.

namespace ringfire {

/// A row for each call on each rank.
SqlTable collectiveSqlTable(SqlSource& source, const Progress& progress);
SqlTable operatorSqlTable(SqlSource& source, const Progress& progress);
SqlTable stepSqlTable(SqlSource& source, const Progress& progress);
/// A row for each allocation of each device.
SqlTable allocationSqlTable(SqlSource& source, const Progress& progress);
SqlTable findingSqlTable(SqlSource& source, const Progress& progress);

} // namespace ringfire
