#pragma once

#include "core/sql/scan_plan.h"

#include <map>

struct sqlite3_value;

namespace ringfire {

/// A table for the time of one query, with the columns and the orders that it has needed so far.
class OpenSqlTable {
public:
    OpenSqlTable(const SqlTable& table, const Progress& progress);

    [[nodiscard]] const SqlTable& table() const { return m_table; }
    [[nodiscard]] const Progress& progress() const { return m_progress; }
    const SqlReader& reader(std::size_t column);
    /// Null if the rows stand in that order as they are.
    const std::vector<std::uint32_t>* rowsIn(const std::vector<SortColumn>& order);

private:
    const SqlTable& m_table;
    const Progress& m_progress;
    std::vector<SqlReader> m_readers;
    std::map<std::vector<SortColumn>, std::vector<std::uint32_t>> m_orders;
};

/// Goes through the rows that a plan picks.
class TableScan {
public:
    explicit TableScan(OpenSqlTable& table);

    void start(const ScanPlan& plan, std::span<sqlite3_value*> values);
    void next() { ++m_place; }
    [[nodiscard]] bool isAtEnd() const { return m_place >= m_end; }
    [[nodiscard]] std::uint32_t row() const { return rowAt(m_place); }
    SqlKey key(std::size_t column);
    /// Of a table that is a function.
    [[nodiscard]] SqlKey argument() const { return m_argument; }

private:
    /// The keys of one column for some places from `first` on.
    struct Batch {
        std::size_t first = 0;
        std::vector<SqlKey> keys;
    };

    [[nodiscard]] std::uint32_t rowAt(std::size_t place) const
    {
        return m_rows ? (*m_rows)[place] : static_cast<std::uint32_t>(place);
    }
    void keepEqual(std::size_t column, sqlite3_value* value);
    /// The rows that are left must rise in that column.
    void keepBetween(std::size_t column, SqlKey least, SqlKey most);

    OpenSqlTable& m_table;
    const std::vector<std::uint32_t>* m_rows = nullptr;
    SqlKey m_argument = kSqlNull;
    std::vector<std::uint32_t> m_rowsOfFunction;
    std::size_t m_start = 0, m_place = 0, m_end = 0;
    std::vector<Batch> m_batches; ///< by column
};

} // namespace ringfire
