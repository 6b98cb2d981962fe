#include "core/report/tables/shown_rows.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

std::string moreRowsNote(std::size_t count, std::string_view option)
{
    return fmt::format("{} {} not shown; see {}.", formatCount(count, "more row"), count == 1 ? "is" : "are", option);
}

Table firstRows(const Table& table, std::size_t most, std::string_view option)
{
    Table first = table.first(most);
    if (table.rowCount > most)
        first.footnote = trimmed(moreRowsNote(table.rowCount - most, option) + ' ' + table.footnote);
    return first;
}

void hideUnknownColumns(Table& table)
{
    for (Column& column : table.columns) {
        std::size_t row = 0;
        while (row < table.rowCount && !column.read(row).isKnown())
            ++row;
        if (row == table.rowCount)
            column.title.clear();
    }
}

Table withoutBlankColumns(Table table, const std::vector<std::size_t>& rows)
{
    std::erase_if(table.columns, [&](const Column& column) {
        return std::ranges::all_of(rows, [&](std::size_t row) { return column.text(row).empty(); });
    });
    return table;
}

} // namespace ringfire
