#pragma once

#include "core/sql/sql_source.h"
#include "core/sql/sql_table.h"

#include <mutex>

namespace ringfire {

enum class SqlTableKind : std::uint8_t { Table, View, Function };

struct SqlTableInfo {
    std::string_view name;
    SqlTable (*make)(SqlSource&, const Progress&);
    SqlTableKind kind = SqlTableKind::Table;
};

std::span<const SqlTableInfo> allSqlTables();

/// The tables of one capture. Each is made when a query first names it, and is kept for the next.
class SqlCatalog {
public:
    explicit SqlCatalog(SqlInputs inputs);

    /// Whoever calls the other functions, or reads their tables, holds this.
    [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(m_mutex); }
    [[nodiscard]] SqlSource& source() { return m_source; }
    const SqlTable& table(const SqlTableInfo& info, const Progress& progress);

private:
    std::mutex m_mutex;
    SqlSource m_source;
    std::map<std::string_view, SqlTable> m_tables;
};

} // namespace ringfire
