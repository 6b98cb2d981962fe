#include "core/io/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace ringfire {

namespace {

// Where the header has them.
constexpr std::size_t kUserVersionOffset = 60;
constexpr std::size_t kApplicationIdOffset = 68;

std::string_view headerFieldAt(std::string_view head, std::size_t offset)
{
    return looksLikeDatabase(head) && head.size() >= offset ? head.substr(offset, 4) : std::string_view();
}

std::uint32_t bigEndianNumber(std::string_view bytes)
{
    std::uint32_t number = 0;
    for (const char byte : bytes)
        number = (number << 8) | static_cast<unsigned char>(byte);
    return number;
}

} // namespace

void SqliteCloser::operator()(sqlite3* database) const
{
    sqlite3_close_v2(database);
}

void SqliteCloser::operator()(sqlite3_stmt* statement) const
{
    sqlite3_finalize(statement);
}

SqliteHandle openSqlite(const std::filesystem::path& path, SqliteAccess access)
{
    std::string uri = "file:";
    std::error_code ignored;
    for (const char c : std::filesystem::absolute(path, ignored).string())
        uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    uri += access == SqliteAccess::ReadImmutable ? "?immutable=1" : "?nolock=1";
    const int mode = access == SqliteAccess::Write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(uri.c_str(), &opened, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
    SqliteHandle database(opened);
    if (status != SQLITE_OK)
        database.reset();
    return database;
}

void stopWhenCancelled(sqlite3* database, const Progress& progress)
{
    constexpr int kStepsBetweenLooks = 1000;
    const auto isCancelled = [](void* watched) {
        return static_cast<int>(static_cast<const Progress*>(watched)->cancelled.load());
    };
    sqlite3_progress_handler(database, kStepsBetweenLooks, isCancelled, const_cast<Progress*>(&progress));
}

bool looksLikeDatabase(std::string_view head)
{
    return head.starts_with(std::string_view("SQLite format 3\0", 16));
}

std::string_view applicationIdOf(std::string_view head)
{
    return headerFieldAt(head, kApplicationIdOffset);
}

std::uint32_t userVersionOf(std::string_view head)
{
    return bigEndianNumber(headerFieldAt(head, kUserVersionOffset));
}

SqliteWriter::SqliteWriter(SqliteHandle database, std::string_view applicationId, int userVersion,
                           DescribeFailure describe)
    : m_database(std::move(database))
    , m_describe(std::move(describe))
{
    check(m_database ? SQLITE_OK : SQLITE_CANTOPEN);
    run(fmt::format("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
                    "PRAGMA application_id = {}; PRAGMA user_version = {}; BEGIN",
                    bigEndianNumber(applicationId), userVersion));
}

void SqliteWriter::run(const std::string& sql)
{
    check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

SqliteStatement SqliteWriter::prepare(const std::string& sql)
{
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle(), sql.c_str(), -1, &statement, nullptr));
    return SqliteStatement(statement);
}

void SqliteWriter::insert(sqlite3_stmt* row)
{
    check(sqlite3_step(row));
    sqlite3_reset(row);
}

void SqliteWriter::check(int status) const
{
    if (status == SQLITE_NOMEM)
        throw std::bad_alloc();
    if (status == SQLITE_INTERRUPT)
        throw Cancelled();
    if (status != SQLITE_OK && status != SQLITE_DONE)
        throw Error(m_describe(sqlite3_errstr(status)));
}

} // namespace ringfire
