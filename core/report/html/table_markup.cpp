#include "core/report/html/table_markup.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire::page {
namespace {

constexpr std::size_t kLongestCell = 400;
/// A shorter one would read as a speck.
constexpr double kShortestBarUnderText = 0.08;

std::string cellClasses(const Column& column, std::size_t row, std::string_view text)
{
    constexpr std::size_t kLongestUnbroken = 28;
    constexpr std::array kStresses{"", " strong", " dim"};
    std::string classes = column.quantity == Quantity::Text ? "" : "number";
    if (column.quantity == Quantity::Text && utf8Length(text) > kLongestUnbroken)
        classes = "long";
    return classes + kStresses.at(toIndex(column.stress ? column.stress(row) : Stress::None));
}

/// The colour of the first domain that a row names.
std::optional<Paint> paintOfRow(const Table& table, std::size_t row, const RuleSet& rules)
{
    for (const Column& column : table.columns) {
        if (const std::string domain = column.swatch ? column.swatch(row) : ""; !domain.empty())
            return paintOfDomain(rules, domain);
    }
    return std::nullopt;
}

Html cellHtml(const Table& table, const Column& column, std::size_t row, const RuleSet& rules)
{
    const std::string whole = column.text(row);
    const std::string text = elideMiddle(whole, std::min(column.longest, kLongestCell));
    std::string tip = column.tip ? column.tip(row) : "";
    if (tip.empty())
        tip = whole;
    Html content;
    if (const std::string domain = column.swatch ? column.swatch(row) : ""; !domain.empty())
        content += swatch(paintOfDomain(rules, domain));
    content += text;

    std::string classes = cellClasses(column, row, text);
    const bool isAlone = column.title == kUntitled;
    if (column.bar && (isAlone || column.bar(row) >= kShortestBarUnderText)) {
        const std::optional<Paint> paint = isAlone ? paintOfRow(table, row, rules) : std::nullopt;
        const std::string style = (paint ? paint->style() : "") + widthStyle(column.bar(row));
        content += element("i", paint ? "meter paint" : "meter", {}, {{"style", style}});
        classes += isAlone ? " gauge" : "";
    }
    const bool isIndented = &column == table.columns.data() && table.depth && table.depth(row) > 0;
    return element("td", trimmed(classes), content,
                   {{"title", tip == text ? "" : elideMiddle(tip, kLongestCell)},
                    {"style", isIndented ? fmt::format("padding-left:{}em", 1 + table.depth(row)) : ""}});
}

Html linesHtml(const std::vector<std::string>& lines, std::string_view more)
{
    const std::size_t shown = std::min(lines.size(), kMostRows);
    Html html;
    for (const std::string& line : std::span(lines).first(shown))
        html += elementIfAny("p", {}, line);
    return html + omittedRows(shown, lines.size(), "line", more);
}

} // namespace

RowIndices rowsWhere(std::size_t count, const std::function<bool(std::size_t)>& passes)
{
    RowIndices rows;
    for (std::size_t row = 0; row < count; ++row) {
        if (!passes || passes(row))
            rows.push_back(row);
    }
    return rows;
}

RowIndices keepRows(RowIndices rows, std::size_t most, const std::function<bool(std::size_t)>& standsOut)
{
    if (standsOut)
        std::ranges::stable_partition(rows, standsOut);
    rows.resize(std::min(rows.size(), most));
    std::ranges::sort(rows);
    return rows;
}

Html omittedRows(std::size_t shown, std::size_t all, std::string_view noun, std::string_view more)
{
    if (shown >= all)
        return {};
    return omission(fmt::format("This shows {} of {}. {}", shown, formatCount(all, noun), more));
}

Html rowsHtml(const Table& table, const RowIndices& rows, const RuleSet& rules)
{
    if (rows.empty())
        return remark(table.whenEmpty);
    const Table shown = table.forPeople();
    Html titles;
    for (const Column& column : shown.columns)
        titles +=
            element("th", column.quantity == Quantity::Text ? "" : "number", column.title, {{"title", column.help}});
    Html body;
    for (const std::size_t row : rows) {
        Html cells;
        for (const Column& column : shown.columns)
            cells += cellHtml(shown, column, row, rules);
        body += element("tr", {}, cells);
    }
    const Html grid =
        element("table", {}, element("thead", {}, element("tr", {}, titles)) + element("tbody", {}, body));
    return element("div", "table", grid) + elementIfAny("p", "small dim", table.footnote);
}

Html tableHtml(const Table& table, const RuleSet& rules, std::string_view more)
{
    const RowIndices rows = rowsWhere(std::min(table.rowCount, kMostRows), {});
    return rowsHtml(table, rows, rules) + omittedRows(rows.size(), table.rowCount, "row", more);
}

Html commandHtml(const Report& report, const RuleSet& rules, std::string_view more)
{
    Html html;
    for (const auto& [content, only] : report.sections) {
        if (only.value_or(Form::Text) != Form::Text)
            continue;
        if (const auto* paragraph = std::get_if<Paragraph>(&content))
            html += linesHtml(paragraph->lines, more);
        else if (const auto* outline = std::get_if<Outline>(&content))
            html += heading({outline->headline}) + linesHtml(outline->points, more);
        else if (const auto* finding = std::get_if<Finding>(&content))
            html += heading({finding->headline}) + remark(finding->detail);
        else
            html += tableHtml(std::get<Table>(content), rules, more);
    }
    return html;
}

} // namespace ringfire::page
