#include "core/io/database.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

namespace ringfire {
namespace {

constexpr Limit kUnpackedDatabase{"bytes in a compressed database, once unpacked", std::size_t{32} << 30};

bool isPlainDatabase(const std::filesystem::path& path)
{
    constexpr std::size_t kMagicBytes = 16;
    std::error_code ignored;
    std::string head(kMagicBytes, ' ');
    if (std::filesystem::is_regular_file(path, ignored))
        std::ifstream(path, std::ios::binary).read(head.data(), static_cast<std::streamsize>(head.size()));
    return looksLikeDatabase(head);
}

[[noreturn]] void refuseDatabase(int status, std::string_view table, const Progress& progress)
{
    progress.throwIfCancelled();
    if (status == SQLITE_NOMEM)
        throw std::bad_alloc();
    if (status == SQLITE_TOOBIG)
        limits::kEventBytes.refuse();
    // SQLite's fuller message can quote the file.
    throw DamagedDatabase(table, sqlite3_errstr(status));
}

[[noreturn]] void refuseTemporaryFile(std::string_view cause)
{
    throw Error(fmt::format("a temporary file cannot be written ({}). Set TMPDIR to a folder with room", cause));
}

} // namespace

DamagedDatabase::DamagedDatabase(std::string_view table, const char* cause)
    : Error(fmt::format("{}the database cannot be read ({}). Export or copy it again",
                        table.empty() ? "" : fmt::format("table {}: ", table), cause))
    , m_cause(cause)
{
}

bool TableRows::next()
{
    if (!m_statement)
        return false;
    const int status = sqlite3_step(m_statement.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        refuseDatabase(status, m_table, *m_progress);
    return status == SQLITE_ROW;
}

bool TableRows::find(std::int64_t key)
{
    if (m_statement) {
        sqlite3_reset(m_statement.get());
        sqlite3_bind_int64(m_statement.get(), 1, key);
    }
    return next();
}

bool TableRows::find(std::string_view key)
{
    if (m_statement) {
        sqlite3_reset(m_statement.get());
        sqlite3_bind_text(m_statement.get(), 1, sqlite3_mprintf("%s", std::string(key).c_str()), -1, sqlite3_free);
    }
    return next();
}

int TableRows::placeOf(std::string_view column) const
{
    const auto found = std::ranges::find(m_columns, column);
    return found == m_columns.end() ? -1 : static_cast<int>(found - m_columns.begin());
}

std::optional<std::int64_t> TableRows::integer(std::string_view column) const
{
    const int place = placeOf(column);
    if (place < 0 || sqlite3_column_type(m_statement.get(), place) != SQLITE_INTEGER)
        return std::nullopt;
    return sqlite3_column_int64(m_statement.get(), place);
}

std::string_view TableRows::text(std::string_view column) const
{
    const int place = placeOf(column);
    if (place < 0 || sqlite3_column_type(m_statement.get(), place) != SQLITE_TEXT)
        return {};
    const void* start = sqlite3_column_text(m_statement.get(), place);
    return {static_cast<const char*>(start), static_cast<std::size_t>(sqlite3_column_bytes(m_statement.get(), place))};
}

std::string_view TableRows::blob(std::string_view column) const
{
    const int place = placeOf(column);
    if (place < 0 || sqlite3_column_type(m_statement.get(), place) != SQLITE_BLOB)
        return {};
    const void* start = sqlite3_column_blob(m_statement.get(), place);
    return {static_cast<const char*>(start), static_cast<std::size_t>(sqlite3_column_bytes(m_statement.get(), place))};
}

TemporaryDatabase::TemporaryDatabase(SqliteAccess access)
{
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
    std::string name = (error ? "/tmp" : folder) / "ringfire-XXXXXX";
    file = std::make_unique<Descriptor>(::mkostemp(name.data(), O_CLOEXEC));
    if (file->number() < 0)
        refuseTemporaryFile(std::generic_category().message(errno));
    connection = openSqlite(name, access);
    ::unlink(name.c_str());
    if (!connection)
        refuseTemporaryFile(sqlite3_errstr(SQLITE_CANTOPEN));
}

Database::Database(InputFile& input, const Progress& progress)
    : m_progress(progress)
{
    const std::optional<std::filesystem::path> path = input.source().localPath();
    if (path && isPlainDatabase(*path))
        m_connection = openSqlite(*path, SqliteAccess::ReadImmutable);
    else
        openCopy(input);
    if (!m_connection)
        refuseDatabase(SQLITE_CANTOPEN, {}, m_progress);
    distrust();
    prepare("PRAGMA cell_size_check = ON", {}, {}).next();
    prepare("PRAGMA mmap_size = 0", {}, {}).next();
    TableRows tables = prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0", {"name"}, {});
    while (tables.next())
        m_tables.emplace_back(tables.text("name"));
}

void Database::distrust()
{
    sqlite3* connection = m_connection.get();
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    for (const int option : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                             SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, SQLITE_DBCONFIG_TRUSTED_SCHEMA})
        sqlite3_db_config(connection, option, 0, nullptr);
    sqlite3_drop_modules(connection, nullptr);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, static_cast<int>(limits::kEventBytes.most));
    stopWhenCancelled(connection, m_progress);
}

void Database::openCopy(InputFile& input)
{
    constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
    TemporaryDatabase copy(SqliteAccess::Read);
    for (std::string_view block; !(block = input.peek(kBlockBytes)).empty(); input.skip(block.size())) {
        kUnpackedDatabase.check(input.position() + block.size());
        if (!copy.file->writeAll(block, input.position()))
            refuseTemporaryFile(std::generic_category().message(errno));
    }
    // These two bytes ask for a write-ahead log, which SQLite would make beside the copy.
    constexpr off_t kLogVersions = 18;
    if (::pwrite(copy.file->number(), "\1\1", 2, kLogVersions) != 2)
        refuseTemporaryFile(std::generic_category().message(errno));
    m_connection = std::move(copy.connection);
}

void Database::dropCache() const
{
    sqlite3_db_release_memory(m_connection.get());
}

TableRows Database::prepare(const std::string& sql, std::vector<std::string_view> columns, std::string_view table) const
{
    sqlite3_stmt* statement = nullptr;
    if (const int status = sqlite3_prepare_v2(m_connection.get(), sql.c_str(), -1, &statement, nullptr);
        status != SQLITE_OK)
        refuseDatabase(status, table, m_progress);
    TableRows rows;
    rows.m_statement.reset(statement);
    rows.m_columns = std::move(columns);
    rows.m_table = table;
    rows.m_progress = &m_progress;
    return rows;
}

TableRows Database::select(std::string_view table, std::vector<std::string_view> columns, std::string_view key) const
{
    if (std::ranges::count(m_tables, table) == 0)
        return {};
    // This leaves out generated columns, which are expressions of the file's.
    TableRows described = prepare(fmt::format("PRAGMA table_info([{}])", table), {"cid", "name"}, table);
    std::vector<std::string> stored;
    while (described.next())
        stored.emplace_back(described.text("name"));
    const auto isAbsent = [&](std::string_view column) { return std::ranges::count(stored, column) == 0; };
    std::erase_if(columns, isAbsent);
    if (columns.empty() || (!key.empty() && isAbsent(key)))
        return {};
    const std::string sql = fmt::format("SELECT [{}] FROM [{}]{}", join({columns.begin(), columns.end()}, "], ["),
                                        table, key.empty() ? "" : fmt::format(" WHERE [{}] = ?", key));
    return prepare(sql, std::move(columns), table);
}

} // namespace ringfire
