#pragma once

#include "core/sql/sql_catalog.h"

namespace ringfire {

struct QueryResult {
    struct Field {
        std::string name;
        bool holdsSlices = false;
    };

    std::vector<Field> columns;
    std::vector<Cell> cells; ///< row by row
    bool isCutShort = false; ///< there are more rows than were asked for
    std::vector<std::string> notes; ///< on what the query seems to expect, and the tables lack
    std::shared_ptr<const Slices> slices; ///< if some column holds them

    [[nodiscard]] std::size_t rowCount() const { return columns.empty() ? 0 : cells.size() / columns.size(); }
    [[nodiscard]] const Cell& at(std::size_t row, std::size_t column) const
    {
        return cells[row * columns.size() + column];
    }
};

/// Runs one statement that only reads. Throws a QueryError if its text is at fault.
QueryResult runQuery(SqlCatalog& catalog, std::string_view query, Progress& progress, std::size_t mostRows = SIZE_MAX);

} // namespace ringfire
