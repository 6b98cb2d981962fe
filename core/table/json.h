#pragma once

#include "core/table/table.h"

// The nesting of a JSON document, around its tables.

namespace ringfire {

struct JsonField {
    JsonField(std::string_view name, Cell content);
    /// The table's rows, under its key.
    JsonField(const Table& table);

    std::string key;
    Cell value;
};

Cell jsonObject(const std::vector<JsonField>& fields);
Cell jsonArray(const std::vector<Cell>& cells);
/// One row's columns that have a key.
std::vector<JsonField> jsonFields(const Table& table, std::size_t row);
/// An object for each row.
Cell jsonRows(const Table& table);

/// A list that a file recorded. It is unknown unless the text is a JSON list that nests only a few levels.
Cell recordedJsonList(std::string_view text);

template <typename Items, typename Convert = std::identity>
Cell jsonArrayOf(const Items& items, Convert convert = {})
{
    std::vector<Cell> cells;
    cells.reserve(std::size(items));
    for (const auto& item : items)
        cells.emplace_back(convert(item));
    return jsonArray(cells);
}

/// Indented unless on one line, with no last newline. Bytes that are not UTF-8, as a path may hold, are replaced.
std::string writeJson(const Cell& cell, bool onOneLine = false);

} // namespace ringfire
