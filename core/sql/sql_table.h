#pragma once

#include "core/base/progress.h"
#include "core/table/table.h"

#include <span>

namespace ringfire {

/// Stands for a value of one column. Keys compare as their values do in SQL, so any column sorts as integers.
using SqlKey = std::int64_t;
constexpr SqlKey kSqlNull = INT64_MIN;

enum class SqlType : std::uint8_t { Integer, Real, Text };

SqlKey keyOfReal(double value);
double realOfKey(SqlKey key);

/// Reads one column. The key of an integer is itself, and that of a text is its place in `words`.
struct SqlReader {
    std::function<SqlKey(std::uint32_t row)> keyAt;
    std::shared_ptr<const std::vector<std::string>> words; ///< sorted and distinct
};

/// Empty text is NULL.
SqlReader readerOfTexts(const std::vector<std::string>& texts);

/// Row `row` of the result is row `rowOf(row)` of `reader`.
SqlReader readerThrough(SqlReader reader, const auto& rowOf)
{
    return {[keyAt = std::move(reader.keyAt), rowOf](std::uint32_t row) { return keyAt(rowOf(row)); },
            std::move(reader.words)};
}

enum class SqlRole : std::uint8_t {
    Plain,
    Alias, ///< another name for a column, which `*` leaves out
    Link ///< the id of a row elsewhere, which an export indexes
};

struct SqlColumn {
    std::string name;
    SqlType type = SqlType::Integer;
    /// Works out what the column needs. A query that never reads the column never calls it.
    std::function<SqlReader(const Progress&)> open;
    std::size_t distinct = 10; ///< roughly how many values it has, for the planner
    SqlRole role = SqlRole::Plain;
    bool isRowNumber = false;
    bool holdsSlices = false; ///< its values are ids of slices
};

struct SqlTable {
    std::uint32_t rowCount = 0;
    std::vector<SqlColumn> columns;
    /// Set if the table is a function, such as ancestor_slice(id): the rows for an argument, which is a row's number.
    std::function<std::vector<std::uint32_t>(std::uint32_t, const Progress&)> rowsFor;

    void dropAliases();
};

/// The columns that have a key. Truth is 0 or 1, and a list is JSON text.
SqlTable sqlTableOf(const Table& table, const Progress& progress);

/// `"name" TEXT`, for CREATE TABLE.
std::string declarationOf(const SqlColumn& column);

} // namespace ringfire
