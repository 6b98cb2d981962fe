#include "core/table/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace ringfire {
namespace {

std::size_t placeOfColumn(const Table& table, std::string_view name)
{
    for (std::size_t place = 0; place < table.columns.size(); ++place) {
        if (table.columns[place].key == name || table.columns[place].title == name)
            return place;
    }
    throw std::logic_error(fmt::format("the table has no column {}", name));
}

std::string formatWhole(std::int64_t number, Quantity quantity)
{
    switch (quantity) {
    case Quantity::Time: return formatTime(number);
    case Quantity::Size: return formatWeight(number, Unit::Size);
    case Quantity::Count: return formatCount(number);
    case Quantity::Number:
    case Quantity::Text: break;
    }
    return std::to_string(number);
}

} // namespace

Quantity quantityOf(Unit unit)
{
    constexpr std::array kQuantities{Quantity::Time, Quantity::Size, Quantity::Count};
    return kQuantities.at(static_cast<std::size_t>(unit));
}

double shareOf(Weight part, Weight whole)
{
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string formatCell(const Cell& cell, Quantity quantity)
{
    if (const auto* text = std::get_if<std::string>(&cell.value))
        return *text;
    if (const auto* truth = std::get_if<bool>(&cell.value))
        return *truth ? "yes" : "no";
    if (const auto* whole = std::get_if<std::int64_t>(&cell.value))
        return formatWhole(*whole, quantity);
    const std::optional<double> real = cell.number();
    if (!real)
        return "?";
    if (quantity == Quantity::Time || quantity == Quantity::Size)
        return formatWhole(std::llround(*real), quantity);
    return fmt::format("{:.2f}", *real);
}

std::string Column::text(std::size_t row) const
{
    constexpr std::array kMarks{"", "~", "≥ "};
    const Cell cell = read(row);
    if (!cell.isKnown())
        return unknown;
    return kMarks.at(static_cast<std::size_t>(cell.certainty)) + (words ? words(row) : formatCell(cell, quantity));
}

Column& Table::column(std::string_view name)
{
    return columns[placeOfColumn(*this, name)];
}

Table Table::select(const std::vector<std::string_view>& names) const
{
    Table chosen = *this;
    chosen.columns.clear();
    for (const std::string_view name : names)
        chosen.columns.push_back(columns[placeOfColumn(*this, name)]);
    return chosen;
}

Table Table::forPeople() const
{
    Table titled = *this;
    std::erase_if(titled.columns, [](const Column& each) { return each.title.empty(); });
    return titled;
}

Table Table::keyedByTitles() const
{
    Table keyed = forPeople();
    for (Column& each : keyed.columns)
        each.key = each.title;
    return keyed;
}

Table Table::first(std::size_t most) const
{
    Table cut = *this;
    cut.rowCount = std::min(rowCount, most);
    return cut;
}

} // namespace ringfire
