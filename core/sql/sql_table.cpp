#include "core/sql/sql_table.h"

#include "core/base/ids.h"
#include "core/table/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

namespace ringfire {
namespace {

SqlReader readerOfKeys(std::vector<SqlKey> keys)
{
    const auto kept = std::make_shared<const std::vector<SqlKey>>(std::move(keys));
    return {[kept](std::uint32_t row) { return (*kept)[row]; }};
}

SqlType sqlTypeOf(const Cell& cell)
{
    if (std::holds_alternative<double>(cell.value))
        return SqlType::Real;
    const bool isWhole = std::holds_alternative<std::int64_t>(cell.value) || std::holds_alternative<bool>(cell.value);
    return isWhole || !cell.isKnown() ? SqlType::Integer : SqlType::Text;
}

SqlKey keyOfNumber(const Cell& cell, SqlType type)
{
    if (const auto* truth = std::get_if<bool>(&cell.value))
        return type == SqlType::Real ? keyOfReal(*truth ? 1 : 0) : SqlKey{*truth};
    if (!cell.isKnown())
        return kSqlNull;
    return type == SqlType::Real ? keyOfReal(*cell.number()) : std::get<std::int64_t>(cell.value);
}

std::string sqlTextOf(Cell& cell)
{
    if (auto* text = std::get_if<std::string>(&cell.value))
        return std::move(*text);
    return cell.isKnown() ? writeJson(cell, true) : "";
}

SqlColumn sqlColumnOf(const Column& source, std::size_t rowCount, const Progress& progress)
{
    SqlColumn column{.name = source.key};
    std::vector<Cell> cells;
    cells.reserve(rowCount);
    for (std::size_t row = 0; row < rowCount; ++row) {
        progress.throwIfCancelled(row);
        column.type = std::max(column.type, sqlTypeOf(cells.emplace_back(source.read(row))));
    }
    SqlReader reader;
    if (column.type == SqlType::Text) {
        std::vector<std::string> texts(rowCount);
        std::ranges::transform(cells, texts.begin(), sqlTextOf);
        reader = readerOfTexts(texts);
        column.distinct = reader.words->size();
    } else {
        std::vector<SqlKey> keys(rowCount);
        std::ranges::transform(cells, keys.begin(), [&](const Cell& cell) { return keyOfNumber(cell, column.type); });
        reader = readerOfKeys(keys);
        std::ranges::sort(keys);
        column.distinct = static_cast<std::size_t>(std::ranges::unique(keys).begin() - keys.begin());
    }
    column.open = [reader](const Progress&) { return reader; };
    return column;
}

} // namespace

SqlKey keyOfReal(double value)
{
    if (std::isnan(value))
        return kSqlNull;
    const auto magnitude = std::bit_cast<SqlKey>(std::abs(value));
    return value < 0 ? -magnitude : magnitude;
}

double realOfKey(SqlKey key)
{
    return key < 0 ? -std::bit_cast<double>(-key) : std::bit_cast<double>(key);
}

SqlReader readerOfTexts(const std::vector<std::string>& texts)
{
    std::unordered_map<std::string_view, SqlKey> keysOfWords;
    const auto words = std::make_shared<std::vector<std::string>>();
    for (const std::string& text : texts) {
        if (keysOfWords.try_emplace(text, kSqlNull).second && !text.empty())
            words->push_back(text);
    }
    std::ranges::sort(*words);
    for (std::size_t place = 0; place < words->size(); ++place)
        keysOfWords.at((*words)[place]) = static_cast<SqlKey>(place);
    std::vector<SqlKey> keys(texts.size());
    std::ranges::transform(texts, keys.begin(), [&](const std::string& text) { return keysOfWords.at(text); });
    return {readerOfKeys(std::move(keys)).keyAt, words};
}

void SqlTable::dropAliases()
{
    std::erase_if(columns, [](const SqlColumn& column) { return column.role == SqlRole::Alias; });
}

SqlTable sqlTableOf(const Table& table, const Progress& progress)
{
    SqlTable converted{.rowCount = static_cast<std::uint32_t>(table.rowCount)};
    for (const Column& column : table.columns) {
        if (!column.key.empty())
            converted.columns.push_back(sqlColumnOf(column, table.rowCount, progress));
    }
    return converted;
}

std::string declarationOf(const SqlColumn& column)
{
    constexpr std::array kTypeNames{"INTEGER", "REAL", "TEXT"};
    return fmt::format("\"{}\" {}", column.name, kTypeNames.at(toIndex(column.type)));
}

} // namespace ringfire
