#pragma once

#include "core/sql/sql_table.h"

struct sqlite3_index_info;

namespace ringfire {

struct SortColumn {
    std::size_t column = 0;
    bool descending = false;
    auto operator<=>(const SortColumn&) const = default;
};

/// How to read a table: a stretch of its rows in some order, as of an index. That order spares SQLite its own sorting
/// for GROUP BY and ORDER BY, and the stretch makes a join a search.
struct ScanPlan {
    std::vector<SortColumn> order;
    /// The scan gets a value for this many of the first columns, and then the bounds of the next.
    std::size_t equalities = 0;
    bool hasLower = false;
    bool hasUpper = false;
};

/// Answers SQLite's xBestIndex. SQLite checks each row again, so a stretch may hold more than it asked for. Nothing if
/// the table is a function whose argument cannot be had yet.
std::optional<ScanPlan> planScan(const SqlTable& table, sqlite3_index_info& request);

} // namespace ringfire
