#include "core/sql/query_report.h"

#include "core/analysis/flame/evidence.h"
#include "core/base/text.h"
#include "core/table/json.h"

#include <fmt/core.h>

#include <cmath>

namespace ringfire {
namespace {

/// Six digits or more, since a query's figures can be of any size.
std::string queryCellText(const Cell& cell)
{
    const auto* real = std::get_if<double>(&cell.value);
    if (!real)
        return formatCell(cell, Quantity::Number);
    const bool isLarge = std::abs(*real) >= 1e4 && std::abs(*real) < 1e18;
    return isLarge ? fmt::format("{:.1f}", *real) : fmt::format("{:.6g}", *real);
}

std::optional<ViewState> evidenceOfSliceId(const Slices& slices, const Cell& cell)
{
    const auto* id = std::get_if<std::int64_t>(&cell.value);
    if (!id || *id < 0 || *id >= slices.size())
        return std::nullopt;
    const FoundSlice slice = slices[static_cast<std::uint32_t>(*id)];
    return sliceEvidence(slices.capture(), slice.track.rankIndex, slice.place());
}

Column queryColumn(const std::shared_ptr<const QueryResult>& result, std::size_t place)
{
    constexpr std::size_t kLongestText = 100;
    const QueryResult::Field& field = result->columns[place];
    const std::string name = field.name.empty() ? kUntitled : field.name;
    const auto read = [result, place](std::size_t row) { return result->at(row, place); };
    std::size_t firstKnown = 0;
    while (firstKnown < result->rowCount() && !result->at(firstKnown, place).isKnown())
        ++firstKnown;
    const bool isNumber = firstKnown < result->rowCount() && read(firstKnown).number();
    Column column{name, name, isNumber ? Quantity::Number : Quantity::Text, read};
    column.words = [read](std::size_t row) { return queryCellText(read(row)); };
    column.unknown = "NULL";
    column.longest = kLongestText;
    column.stress = [read](std::size_t row) { return read(row).isKnown() ? Stress::None : Stress::Faint; };
    if (!isNumber)
        column.tip = [read](std::size_t row) {
            return read(row).isKnown() ? elideMiddle(queryCellText(read(row)), 600) : "";
        };
    if (field.holdsSlices)
        column.evidence = [result, read](std::size_t row) { return evidenceOfSliceId(*result->slices, read(row)); };
    return column;
}

Cell queryJson(const QueryResult& result)
{
    std::vector<Cell> rows;
    rows.reserve(result.rowCount());
    for (std::size_t row = 0; row < result.rowCount(); ++row)
        rows.push_back(jsonArrayOf(std::span(&result.at(row, 0), result.columns.size())));
    return jsonObject({{"columns", jsonArrayOf(result.columns, [](const auto& field) { return field.name; })},
                       {"rows", jsonArray(rows)}});
}

} // namespace

Table queryTable(const std::shared_ptr<const QueryResult>& result)
{
    Table table{.key = "rows", .rowCount = result->rowCount(), .whenEmpty = "No rows."};
    for (std::size_t place = 0; place < result->columns.size(); ++place) {
        table.columns.push_back(queryColumn(result, place));
        if (!table.evidence)
            table.evidence = table.columns.back().evidence;
    }
    return table;
}

Report queryReport(const std::shared_ptr<const QueryResult>& result)
{
    Report report{.csv = queryTable(result), .json = [result] { return queryJson(*result); }};
    report.add(report.csv);
    return report;
}

} // namespace ringfire
