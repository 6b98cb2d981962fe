#pragma once

#include "core/sql/sql_table.h"

namespace ringfire {

/// Sorts rows by one column, in linear time. Equal ones keep their order, so sort by the least column first. NULL is
/// less than any value.
void sortRowsBy(const SqlReader& column, bool descending, const Progress& progress, std::vector<std::uint32_t>& rows);

} // namespace ringfire
