#include "core/sql/virtual_table.h"

#include "core/base/text.h"
#include "core/sql/sql_connection.h"
#include "core/sql/table_scan.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace ringfire {
namespace {

struct VirtualTable : sqlite3_vtab {
    SqlConnection& connection;
    OpenSqlTable open;
    std::vector<ScanPlan> plans; ///< by the number that SQLite hands back
};

struct VirtualCursor : sqlite3_vtab_cursor {
    VirtualTable& table;
    TableScan scan;
};

int statusOfCallback(SqlConnection& connection, auto body)
{
    return connection.guard(body) ? SQLITE_OK : SQLITE_ERROR;
}

std::string virtualSchemaOf(const SqlTable& table)
{
    std::vector<std::string> columns;
    columns.reserve(table.columns.size() + 1);
    for (const SqlColumn& column : table.columns)
        columns.push_back(declarationOf(column) + (column.role == SqlRole::Alias ? " HIDDEN" : ""));
    if (table.rowsFor)
        columns.emplace_back("start_id INTEGER HIDDEN");
    return fmt::format("CREATE TABLE x({})", join(columns, ", "));
}

int connectVirtualTable(sqlite3* handle, void* owner, int, const char* const* names, sqlite3_vtab** made, char**)
{
    auto& connection = *static_cast<SqlConnection*>(owner);
    return statusOfCallback(connection, [&] {
        const SqlTableInfo& info = *std::ranges::find(allSqlTables(), std::string_view(names[0]), &SqlTableInfo::name);
        const SqlTable& table = connection.catalog().table(info, connection.progress());
        if (sqlite3_declare_vtab(handle, virtualSchemaOf(table).c_str()) != SQLITE_OK)
            throw Error(fmt::format("table {}: {}", info.name, sqlite3_errmsg(handle)));
        *made = new VirtualTable{{}, connection, {table, connection.progress()}, {}};
    });
}

/// For EXPLAIN QUERY PLAN.
std::string describeScan(const SqlTable& table, const ScanPlan& plan)
{
    std::vector<std::string> searched(plan.equalities + (plan.hasLower || plan.hasUpper ? 1 : 0));
    for (std::size_t place = 0; place < searched.size(); ++place)
        searched[place] = table.columns[plan.order[place].column].name;
    return searched.empty() ? "" : " by " + join(searched, ", ");
}

int planVirtualScan(sqlite3_vtab* base, sqlite3_index_info* request)
{
    auto& table = *static_cast<VirtualTable*>(base);
    std::optional<ScanPlan> plan;
    const int status = statusOfCallback(table.connection, [&] {
        plan = planScan(table.open.table(), *request);
        if (!plan)
            return;
        request->idxNum = static_cast<int>(table.plans.size());
        table.plans.push_back(*plan);
        request->idxStr = sqlite3_mprintf("%s", describeScan(table.open.table(), *plan).c_str());
        request->needToFreeIdxStr = 1;
    });
    return status == SQLITE_OK && !plan ? SQLITE_CONSTRAINT : status;
}

int openVirtualCursor(sqlite3_vtab* base, sqlite3_vtab_cursor** made)
{
    auto& table = *static_cast<VirtualTable*>(base);
    return statusOfCallback(table.connection, [&] { *made = new VirtualCursor{{}, table, TableScan(table.open)}; });
}

int startVirtualScan(sqlite3_vtab_cursor* base, int plan, const char*, int count, sqlite3_value** values)
{
    auto& cursor = *static_cast<VirtualCursor*>(base);
    return statusOfCallback(cursor.table.connection, [&] {
        cursor.scan.start(cursor.table.plans[static_cast<std::size_t>(plan)],
                          {values, static_cast<std::size_t>(count)});
    });
}

int readVirtualColumn(sqlite3_vtab_cursor* base, sqlite3_context* result, int place)
{
    auto& cursor = *static_cast<VirtualCursor*>(base);
    const std::vector<SqlColumn>& columns = cursor.table.open.table().columns;
    const auto column = static_cast<std::size_t>(place);
    return statusOfCallback(cursor.table.connection, [&] {
        const SqlKey key = column < columns.size() ? cursor.scan.key(column) : cursor.scan.argument();
        if (key == kSqlNull)
            return;
        const SqlType type = column < columns.size() ? columns[column].type : SqlType::Integer;
        if (type == SqlType::Integer)
            return sqlite3_result_int64(result, key);
        if (type == SqlType::Real)
            return sqlite3_result_double(result, realOfKey(key));
        const std::string& word = (*cursor.table.open.reader(column).words)[static_cast<std::size_t>(key)];
        sqlite3_result_text(result, word.data(), static_cast<int>(word.size()), SQLITE_STATIC);
    });
}

TableScan& scanOfCursor(sqlite3_vtab_cursor* base)
{
    return static_cast<VirtualCursor*>(base)->scan;
}

// Without xCreate, a table exists in every database under the name of its module.
constexpr sqlite3_module kVirtualTableModule{
    .xConnect = connectVirtualTable,
    .xBestIndex = planVirtualScan,
    .xDisconnect =
        [](sqlite3_vtab* table) {
            delete static_cast<VirtualTable*>(table);
            return SQLITE_OK;
        },
    .xOpen = openVirtualCursor,
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
            delete static_cast<VirtualCursor*>(cursor);
            return SQLITE_OK;
        },
    .xFilter = startVirtualScan,
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
            scanOfCursor(cursor).next();
            return SQLITE_OK;
        },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return static_cast<int>(scanOfCursor(cursor).isAtEnd()); },
    .xColumn = readVirtualColumn,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* row) {
            *row = scanOfCursor(cursor).row();
            return SQLITE_OK;
        },
};

} // namespace

void addVirtualTables(SqlConnection& connection)
{
    for (const SqlTableInfo& info : allSqlTables())
        sqlite3_create_module(connection.handle(), std::string(info.name).c_str(), &kVirtualTableModule, &connection);
}

} // namespace ringfire
