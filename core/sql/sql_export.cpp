#include "core/sql/sql_export.h"

#include "core/base/text.h"
#include "core/io/sqlite.h"
#include "core/load/output_file.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace ringfire {
namespace {

constexpr const char* kThreadSliceView = R"(CREATE VIEW thread_slice AS
SELECT slice.*, utid, tid, thread.name AS thread_name, is_main_thread, upid, pid, process.name AS process_name
FROM slice JOIN thread_track ON thread_track.id = track_id JOIN thread USING (utid) JOIN process USING (upid))";

int bindSqlValue(sqlite3_stmt* insert, int place, SqlType type, const SqlReader& reader, std::uint32_t row)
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

void insertSqlRows(SqliteWriter& file, std::string_view name, const SqlTable& table, const Progress& progress)
{
    std::vector<SqlReader> readers;
    readers.reserve(table.columns.size());
    for (const SqlColumn& column : table.columns)
        readers.push_back(column.open(progress));
    const std::string marks = join(std::vector<std::string>(readers.size(), "?"), ", ");
    const SqliteStatement insert = file.prepare(fmt::format("INSERT INTO {} VALUES ({})", name, marks));
    for (std::uint32_t row = 0; row < table.rowCount; ++row) {
        progress.throwIfCancelled(row);
        for (std::size_t column = 0; column < readers.size(); ++column) {
            const int place = static_cast<int>(column) + 1;
            file.check(bindSqlValue(insert.get(), place, table.columns[column].type, readers[column], row));
        }
        file.insert(insert.get());
    }
}

void writeSqlTable(SqliteWriter& file, std::string_view name, SqlTable table, const Progress& progress)
{
    table.dropAliases();
    std::vector<std::string> declarations(table.columns.size());
    std::ranges::transform(table.columns, declarations.begin(), declarationOf);
    if (table.columns[0].isRowNumber)
        declarations[0] += " PRIMARY KEY";
    file.run(fmt::format("CREATE TABLE {}({})", name, join(declarations, ", ")));
    insertSqlRows(file, name, table, progress);
    for (const SqlColumn& column : table.columns) {
        if (column.role == SqlRole::Link)
            file.run(fmt::format("CREATE INDEX {0}_by_{1} ON {0}({1})", name, column.name));
    }
}

} // namespace

void exportSqlTables(SqlCatalog& catalog, const std::filesystem::path& path, const Progress& progress)
{
    const auto lock = catalog.lock();
    checkOutput(path, OutputFormat::SqlTables, inputsOf(*catalog.source().inputs().capture));
    const auto describeFailure = [&](std::string_view cause) {
        return fmt::format("{}: cannot be written: {}", printable(path.string()), cause);
    };
    buildFileAtomically(path, [&](const std::filesystem::path& scratch) {
        SqliteWriter file(openSqlite(scratch, SqliteAccess::Write), kSqlTablesMark, 0, describeFailure);
        stopWhenCancelled(file.handle(), progress);
        for (const SqlTableInfo& info : allSqlTables()) {
            if (info.kind == SqlTableKind::Table)
                writeSqlTable(file, info.name, catalog.table(info, progress), progress);
        }
        file.run(kThreadSliceView);
        file.run("COMMIT");
    });
}

} // namespace ringfire
