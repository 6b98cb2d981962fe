#include "core/sql/sql_query.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/sql/query_error.h"
#include "core/sql/sql_connection.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace ringfire {
namespace {

constexpr Limit kQueryBytes{"bytes in a query", std::size_t{1} << 20};
constexpr Limit kResultValues{"values in the result of a query. Add a LIMIT, or write the tables to an SQLite file",
                              50'000'000};

/// `start` is where the statement begins in the query.
[[noreturn]] void refuseQuery(const SqlConnection& connection, std::string_view query, std::size_t start)
{
    connection.rethrowFailure();
    if (sqlite3_errcode(connection.handle()) == SQLITE_NOMEM)
        throw std::bad_alloc();
    const int offset = sqlite3_error_offset(connection.handle());
    const auto at = offset < 0 ? std::nullopt : std::optional(start + static_cast<std::size_t>(offset));
    throw explainQueryFault(query, at, sqlite3_errmsg(connection.handle()), connection.hasRefused());
}

SqliteStatement prepareOnlyStatement(const SqlConnection& connection, std::string_view query)
{
    if (const std::size_t zero = query.find('\0'); zero != std::string_view::npos)
        throw QueryError(query, zero, "it holds a zero byte");
    SqliteStatement only;
    for (std::size_t start = 0; start < query.size();) {
        sqlite3_stmt* prepared = nullptr;
        const char* rest = nullptr;
        if (sqlite3_prepare_v2(connection.handle(), &query[start], static_cast<int>(query.size() - start), &prepared,
                               &rest)
            != SQLITE_OK)
            refuseQuery(connection, query, start);
        SqliteStatement statement(prepared);
        const std::size_t firstWord = query.find_first_not_of(" \t\r\n", start);
        // VACUUM asks the authorizer nothing until it runs.
        if (statement && (sqlite3_stmt_readonly(prepared) == 0 || sqlite3_column_count(prepared) == 0))
            throw explainQueryFault(query, firstWord, {}, true);
        if (statement && only)
            throw QueryError(query, firstWord, "a second statement starts here. Run one at a time");
        if (statement)
            only = std::move(statement);
        start = static_cast<std::size_t>(rest - query.data());
    }
    if (!only)
        throw QueryError(query, {}, "it is empty. Try SELECT name, dur FROM slice LIMIT 10");
    return only;
}

bool resultHoldsSlices(const SqlConnection& connection, sqlite3_stmt* statement, int column)
{
    if (sqlite3_stricmp(sqlite3_column_name(statement, column), "slice_id") == 0)
        return true;
    const char* table = sqlite3_column_table_name(statement, column);
    const char* origin = sqlite3_column_origin_name(statement, column);
    const auto info = std::ranges::find(allSqlTables(), std::string_view(table ? table : ""), &SqlTableInfo::name);
    if (info == allSqlTables().end() || !origin)
        return false;
    return std::ranges::any_of(connection.catalog().table(*info, connection.progress()).columns,
                               [&](const SqlColumn& own) { return own.holdsSlices && own.name == origin; });
}

Cell cellOfResult(sqlite3_stmt* statement, int column)
{
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return {};
    if (type == SQLITE_INTEGER)
        return sqlite3_column_int64(statement, column);
    if (type == SQLITE_FLOAT)
        return sqlite3_column_double(statement, column);
    const auto* start = static_cast<const char*>(sqlite3_column_blob(statement, column));
    const std::string_view bytes(start, static_cast<std::size_t>(sqlite3_column_bytes(statement, column)));
    if (type == SQLITE_TEXT)
        return bytes;
    std::string literal = "x'";
    for (const char byte : bytes)
        literal += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return literal + '\'';
}

std::vector<std::string> notesOnQuery(std::string_view query)
{
    std::vector<std::string> notes;
    if (contains(query, "gpu_user_annotation"))
        notes.emplace_back("No slice has the category gpu_user_annotation. Follow flow from the descendants of a "
                           "user_annotation to its kernels.");
    if (contains(query, "cuda_sync"))
        notes.emplace_back("No slice has the category cuda_sync. The calls that wait are in cuda_runtime.");
    return notes;
}

} // namespace

QueryResult runQuery(SqlCatalog& catalog, std::string_view query, Progress& progress, std::size_t mostRows)
{
    kQueryBytes.check(query.size());
    const auto lock = catalog.lock();
    SqlConnection connection(catalog, progress);
    const SqliteStatement statement = prepareOnlyStatement(connection, query);
    const int width = sqlite3_column_count(statement.get());
    QueryResult result{.notes = notesOnQuery(query)};
    for (int column = 0; column < width; ++column) {
        const char* name = sqlite3_column_name(statement.get(), column);
        if (!name)
            throw std::bad_alloc();
        result.columns.push_back({name, resultHoldsSlices(connection, statement.get(), column)});
    }
    if (std::ranges::any_of(result.columns, &QueryResult::Field::holdsSlices))
        result.slices = catalog.source().slices();
    for (int status = 0; (status = sqlite3_step(statement.get())) != SQLITE_DONE;) {
        if (status != SQLITE_ROW)
            refuseQuery(connection, query, 0);
        result.isCutShort = result.rowCount() == mostRows;
        if (result.isCutShort)
            break;
        kResultValues.check(result.cells.size() + result.columns.size());
        for (int column = 0; column < width; ++column)
            result.cells.push_back(cellOfResult(statement.get(), column));
    }
    return result;
}

} // namespace ringfire
