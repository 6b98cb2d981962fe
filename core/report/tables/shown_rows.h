#pragma once

#include "core/table/table.h"

// Showing people only a part of a table.

namespace ringfire {

/// "12 more rows are not shown; see --top."
std::string moreRowsNote(std::size_t count, std::string_view option);
/// At most `most` rows. If there are more, the footnote names the option that lists them.
Table firstRows(const Table& table, std::size_t most, std::string_view option);
/// Takes the titles off the columns that no row knows, so that only programs get them.
void hideUnknownColumns(Table& table);
/// Without the columns that have no text in any of `rows`.
Table withoutBlankColumns(Table table, const std::vector<std::size_t>& rows);

} // namespace ringfire
