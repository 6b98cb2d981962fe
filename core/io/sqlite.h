#pragma once

#include "core/base/progress.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace ringfire {

// What all users of SQLite share.

struct SqliteCloser {
    void operator()(sqlite3* database) const;
    void operator()(sqlite3_stmt* statement) const;
};

using SqliteHandle = std::unique_ptr<sqlite3, SqliteCloser>;
using SqliteStatement = std::unique_ptr<sqlite3_stmt, SqliteCloser>;

enum class SqliteAccess : std::uint8_t { Read, ReadImmutable, Write };

/// Opens a file that is there, and takes no locks: some shared disks have none. An immutable file is taken to have no
/// journal either. Null if it cannot be opened.
SqliteHandle openSqlite(const std::filesystem::path& path, SqliteAccess access);
/// Its statements then end with SQLITE_INTERRUPT once the work is cancelled.
void stopWhenCancelled(sqlite3* database, const Progress& progress);

// By a file's first bytes.
bool looksLikeDatabase(std::string_view head);
/// As four letters. Empty if it is not a database.
std::string_view applicationIdOf(std::string_view head);
std::uint32_t userVersionOf(std::string_view head);

/// Fills an empty database in one transaction. It keeps no journal, so the file must be thrown away unless "COMMIT"
/// has run.
class SqliteWriter {
public:
    /// Makes the text of an Error from SQLite's words for the cause.
    using DescribeFailure = std::function<std::string(std::string_view cause)>;

    SqliteWriter(SqliteHandle database, std::string_view applicationId, int userVersion, DescribeFailure describe);

    [[nodiscard]] sqlite3* handle() const { return m_database.get(); }
    void run(const std::string& sql);
    SqliteStatement prepare(const std::string& sql);
    /// Runs a statement whose values are bound, and readies it for the next.
    void insert(sqlite3_stmt* row);
    /// Throws unless a call of SQLite succeeded.
    void check(int status) const;

private:
    SqliteHandle m_database;
    DescribeFailure m_describe;
};

} // namespace ringfire
