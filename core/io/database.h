#pragma once

#include "core/io/descriptor.h"
#include "core/io/input_file.h"
#include "core/io/sqlite.h"

#include <optional>
#include <vector>

namespace ringfire {

/// SQLite cannot read a file.
class DamagedDatabase : public Error {
public:
    DamagedDatabase(std::string_view table, const char* cause);
    [[nodiscard]] const char* cause() const { return m_cause; }

private:
    const char* m_cause; ///< SQLite's own static text
};

/// Some columns of one table, read a row at a time. It must not outlive its Database.
class TableRows {
public:
    /// Moves to the next row. False after the last.
    bool next();
    /// Starts again, on the rows whose key has this value. False if there is none.
    bool find(std::int64_t key);
    bool find(std::string_view key);

    /// Nothing if the table lacks the column, or the value is no integer.
    [[nodiscard]] std::optional<std::int64_t> integer(std::string_view column) const;
    /// Empty if the table lacks the column, or the value is no text. Valid until the next row.
    [[nodiscard]] std::string_view text(std::string_view column) const;
    /// The same for bytes.
    [[nodiscard]] std::string_view blob(std::string_view column) const;

private:
    friend class Database;
    [[nodiscard]] int placeOf(std::string_view column) const;

    SqliteStatement m_statement;
    std::vector<std::string_view> m_columns;
    std::string m_table;
    const Progress* m_progress = nullptr;
};

/// An empty SQLite file in TMPDIR that has no name, so that nothing is left behind however the program ends.
struct TemporaryDatabase {
    /// Throws an Error that names no file.
    explicit TemporaryDatabase(SqliteAccess access);

    std::unique_ptr<Descriptor> file;
    SqliteHandle connection;
};

/// An SQLite file that is not trusted. Only the stored columns of plain tables can be read, so no view, trigger or
/// extension of the file's ever runs, and nothing is written beside it.
class Database {
public:
    /// `input` is at its start. If it is compressed or has no local path, it is copied to a file with no name.
    Database(InputFile& input, const Progress& progress);

    /// Those of `columns` that the table has, whose names must outlive the result. There are no rows if there is no
    /// such table, or no column `key`. With a key, rows are had through TableRows::find().
    [[nodiscard]] TableRows select(std::string_view table, std::vector<std::string_view> columns,
                                   std::string_view key = {}) const;
    /// Frees the pages that have been read.
    void dropCache() const;

private:
    void distrust();
    void openCopy(InputFile& input);
    [[nodiscard]] TableRows prepare(const std::string& sql, std::vector<std::string_view> columns,
                                    std::string_view table) const;

    SqliteHandle m_connection;
    std::vector<std::string> m_tables;
    const Progress& m_progress;
};

} // namespace ringfire
