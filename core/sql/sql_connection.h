#pragma once

#include "core/io/sqlite.h"
#include "core/sql/slice_arguments.h"
#include "core/sql/sql_catalog.h"

namespace ringfire {

/// An empty database in memory, with a catalog's tables and EXTRACT_ARG, for one query. It can only read those.
class SqlConnection {
public:
    SqlConnection(SqlCatalog& catalog, Progress& progress);

    [[nodiscard]] sqlite3* handle() const { return m_handle.get(); }
    [[nodiscard]] SqlCatalog& catalog() const { return m_catalog; }
    [[nodiscard]] Progress& progress() const { return m_progress; }

    /// Runs the body of a callback. No exception may pass through SQLite, so one is kept, and false returned.
    bool guard(auto body) noexcept
    {
        try {
            body();
            return true;
        } catch (...) {
            m_failure = std::current_exception();
            return false;
        }
    }
    /// Throws what a callback has thrown, if anything, or Cancelled.
    void rethrowFailure() const;
    /// The query tried something other than reading.
    [[nodiscard]] bool hasRefused() const { return m_hasRefused; }
    SliceArguments& arguments();

private:
    void restrictToReading();

    SqlCatalog& m_catalog;
    Progress& m_progress;
    std::exception_ptr m_failure;
    bool m_hasRefused = false;
    std::optional<SliceArguments> m_arguments;
    SqliteHandle m_handle;
};

} // namespace ringfire
