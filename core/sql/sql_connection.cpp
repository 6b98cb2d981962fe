#include "core/sql/sql_connection.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/sql/virtual_table.h"

#include <sqlite3.h>

namespace ringfire {
namespace {

bool onlyReads(int action, const char* first, const char* second)
{
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE: return true;
    case SQLITE_FUNCTION: return lowerCase(second) != "load_extension" && lowerCase(second) != "fts3_tokenizer";
    case SQLITE_PRAGMA: return lowerCase(first) == "table_info";
    // SQLite asks this of itself when a virtual table declares its columns. It lets no query write there.
    case SQLITE_UPDATE: return std::string_view(first) == "sqlite_master";
    default: return false;
    }
}

void giveArgument(sqlite3_context* result, const Cell& cell)
{
    if (const auto* whole = std::get_if<std::int64_t>(&cell.value))
        sqlite3_result_int64(result, *whole);
    else if (const auto* real = std::get_if<double>(&cell.value))
        sqlite3_result_double(result, *real);
    else if (const auto* text = std::get_if<std::string>(&cell.value))
        sqlite3_result_text64(result, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

void extractArgument(sqlite3_context* result, int, sqlite3_value** values)
{
    auto& connection = *static_cast<SqlConnection*>(sqlite3_user_data(result));
    const void* key = sqlite3_value_text(values[1]);
    if (!key || sqlite3_value_numeric_type(values[0]) != SQLITE_INTEGER)
        return;
    const std::int64_t id = sqlite3_value_int64(values[0]);
    const bool succeeded = connection.guard([&] {
        if (id >= 0 && id < connection.catalog().source().slices()->size())
            giveArgument(result, connection.arguments().valueOf(id, static_cast<const char*>(key)));
    });
    if (!succeeded)
        sqlite3_result_error_code(result, SQLITE_ERROR);
}

} // namespace

SqlConnection::SqlConnection(SqlCatalog& catalog, Progress& progress)
    : m_catalog(catalog)
    , m_progress(progress)
{
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    m_handle.reset(opened);
    if (status != SQLITE_OK)
        throw std::bad_alloc();
    restrictToReading();
    addVirtualTables(*this);
    sqlite3_create_function(opened, "extract_arg", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, this, extractArgument,
                            nullptr, nullptr);
    stopWhenCancelled(opened, progress);
}

void SqlConnection::restrictToReading()
{
    std::array<const char*, 3> keptModules{"json_each", "json_tree", nullptr};
    sqlite3_drop_modules(handle(), keptModules.data());
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
    sqlite3_limit(handle(), SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(handle(), SQLITE_LIMIT_LENGTH, static_cast<int>(limits::kEventBytes.most));
    const auto authorize = [](void* self, int action, const char* first, const char* second, const char*, const char*) {
        if (onlyReads(action, first, second))
            return SQLITE_OK;
        static_cast<SqlConnection*>(self)->m_hasRefused = true;
        return SQLITE_DENY;
    };
    sqlite3_set_authorizer(handle(), authorize, this);
}

void SqlConnection::rethrowFailure() const
{
    m_progress.throwIfCancelled();
    if (m_failure)
        std::rethrow_exception(m_failure);
}

SliceArguments& SqlConnection::arguments()
{
    if (!m_arguments)
        m_arguments.emplace(*m_catalog.source().slices(), m_progress);
    return *m_arguments;
}

} // namespace ringfire
