#pragma once

#include "core/report/html/markup.h"
#include "core/table/report.h"

namespace ringfire::page {

constexpr std::size_t kMostRows = 30;

using RowIndices = std::vector<std::size_t>;

/// The numbers from 0 to `count`, less those that do not pass.
RowIndices rowsWhere(std::size_t count, const std::function<bool(std::size_t)>& passes);
/// At most `most` of `rows` in their order: those that stand out, and then the first.
RowIndices keepRows(RowIndices rows, std::size_t most, const std::function<bool(std::size_t)>& standsOut);
/// "This shows 30 of 512 rows." and then `more`. Nothing if none is left out.
Html omittedRows(std::size_t shown, std::size_t all, std::string_view noun, std::string_view more);

/// Just these rows. Whoever leaves some out says so.
Html rowsHtml(const Table& table, const RowIndices& rows, const RuleSet& rules);
/// The first rows, with how many are left out and then `more`, which says where to find them.
Html tableHtml(const Table& table, const RuleSet& rules, std::string_view more);
/// What a command prints for people, cut in the same way.
Html commandHtml(const Report& report, const RuleSet& rules, std::string_view more);

} // namespace ringfire::page
