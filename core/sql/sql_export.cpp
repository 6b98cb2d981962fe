#include "core/sql/sql_export.h"

#include "core/base/text.h"
#include "core/load/output_file.h"
#include "core/sql/sql_connection.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace ringfire {
namespace {

constexpr const char* kThreadSliceView = R"(CREATE VIEW thread_slice AS
SELECT slice.*, utid, tid, thread.name AS thread_name, is_main_thread, upid, pid, process.name AS process_name
FROM slice JOIN thread_track ON thread_track.id = track_id JOIN thread USING (utid) JOIN process USING (upid))";

class SqlFileWriter {
public:
    /// Errors name `shown`.
    SqlFileWriter(const std::filesystem::path& file, std::string shown, const Progress& progress)
        : m_shown(std::move(shown))
        , m_progress(progress)
    {
        constexpr int kStepsBetweenLooks = 10'000;
        sqlite3* opened = nullptr;
        // A relative path could read as a URI. Nobody else knows of the file, and some shared disks have no locks.
        const int status =
            sqlite3_open_v2(absolute(file).c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
        m_handle = {opened, sqlite3_close_v2};
        check(status);
        const auto isCancelled = [](void* self) {
            return static_cast<int>(static_cast<SqlFileWriter*>(self)->m_progress.cancelled.load());
        };
        sqlite3_progress_handler(opened, kStepsBetweenLooks, isCancelled, this);
    }

    void run(const std::string& sql) { check(sqlite3_exec(m_handle.get(), sql.c_str(), nullptr, nullptr, nullptr)); }

    void add(std::string_view name, SqlTable table)
    {
        table.dropAliases();
        std::vector<std::string> declarations(table.columns.size());
        std::ranges::transform(table.columns, declarations.begin(), declarationOf);
        if (table.columns[0].isRowNumber)
            declarations[0] += " PRIMARY KEY";
        run(fmt::format("CREATE TABLE {}({})", name, join(declarations, ", ")));
        insertRows(name, table);
        for (const SqlColumn& column : table.columns) {
            if (column.role == SqlRole::Link)
                run(fmt::format("CREATE INDEX {0}_by_{1} ON {0}({1})", name, column.name));
        }
    }

private:
    void check(int status) const
    {
        if (status == SQLITE_OK || status == SQLITE_DONE)
            return;
        m_progress.throwIfCancelled();
        throw Error(fmt::format("{}: cannot be written: {}", m_shown, sqlite3_errmsg(m_handle.get())));
    }

    static int bind(sqlite3_stmt* insert, int place, SqlType type, const SqlReader& reader, std::uint32_t row)
    {
        const SqlKey key = reader.keyAt(row);
        if (key == kSqlNull)
            return sqlite3_bind_null(insert, place);
        if (type == SqlType::Integer)
            return sqlite3_bind_int64(insert, place, key);
        if (type == SqlType::Real)
            return sqlite3_bind_double(insert, place, realOfKey(key));
        const std::string& word = (*reader.words)[static_cast<std::size_t>(key)];
        return sqlite3_bind_text(insert, place, word.data(), static_cast<int>(word.size()), SQLITE_STATIC);
    }

    void insertRows(std::string_view name, const SqlTable& table)
    {
        std::vector<SqlReader> readers;
        readers.reserve(table.columns.size());
        for (const SqlColumn& column : table.columns)
            readers.push_back(column.open(m_progress));
        const std::string sql =
            fmt::format("INSERT INTO {} VALUES ({})", name, join(std::vector<std::string>(readers.size(), "?"), ", "));
        sqlite3_stmt* insert = nullptr;
        check(sqlite3_prepare_v2(m_handle.get(), sql.c_str(), -1, &insert, nullptr));
        const SqliteStatement owned(insert, sqlite3_finalize);
        for (std::uint32_t row = 0; row < table.rowCount; ++row) {
            m_progress.throwIfCancelled(row);
            for (std::size_t column = 0; column < readers.size(); ++column)
                check(bind(insert, static_cast<int>(column) + 1, table.columns[column].type, readers[column], row));
            check(sqlite3_step(insert));
            sqlite3_reset(insert);
        }
    }

    std::string m_shown;
    const Progress& m_progress;
    SqliteHandle m_handle{nullptr, nullptr};
};

} // namespace

void exportSqlTables(SqlCatalog& catalog, const std::filesystem::path& path, const Progress& progress)
{
    const auto lock = catalog.lock();
    checkOutput(path, OutputFormat::SqlTables, inputsOf(*catalog.source().inputs().capture));
    std::int32_t applicationId = 0;
    for (const char letter : kSqlTablesMark)
        applicationId = applicationId * 256 + letter;
    buildFileAtomically(path, [&](const std::filesystem::path& scratch) {
        SqlFileWriter file(scratch, printable(path.string()), progress);
        // The file is thrown away unless it is whole, so it needs no journal.
        file.run(fmt::format("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA application_id = {}; BEGIN",
                             applicationId));
        for (const SqlTableInfo& info : allSqlTables()) {
            if (info.kind == SqlTableKind::Table)
                file.add(info.name, catalog.table(info, progress));
        }
        file.run(kThreadSliceView);
        file.run("COMMIT");
    });
}

} // namespace ringfire
