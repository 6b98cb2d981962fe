#include "core/sql/table_scan.h"

#include "core/sql/row_order.h"

#include <sqlite3.h>

#include <algorithm>
#include <numeric>

namespace ringfire {
namespace {

/// A bound that lets through at least what `value` does. Nothing unless it is a number.
std::optional<SqlKey> wholeBoundOf(sqlite3_value* value)
{
    const int type = sqlite3_value_numeric_type(value);
    // SQLite cuts off a fraction, and stops at the ends of the range.
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
        return sqlite3_value_int64(value);
    return std::nullopt;
}

std::optional<SqlKey> keyOfWord(const std::vector<std::string>& words, sqlite3_value* value)
{
    const void* start = sqlite3_value_text(value);
    if (!start)
        return std::nullopt;
    const std::string_view text(static_cast<const char*>(start), static_cast<std::size_t>(sqlite3_value_bytes(value)));
    const auto found = std::lower_bound(words.begin(), words.end(), text);
    return found != words.end() && *found == text ? std::optional<SqlKey>(found - words.begin()) : std::nullopt;
}

} // namespace

OpenSqlTable::OpenSqlTable(const SqlTable& table, const Progress& progress)
    : m_table(table)
    , m_progress(progress)
    , m_readers(table.columns.size())
{
}

const SqlReader& OpenSqlTable::reader(std::size_t column)
{
    if (!m_readers[column].keyAt)
        m_readers[column] = m_table.columns[column].open(m_progress);
    return m_readers[column];
}

const std::vector<std::uint32_t>* OpenSqlTable::rowsIn(const std::vector<SortColumn>& order)
{
    if (order.empty() || (m_table.columns[order[0].column].isRowNumber && !order[0].descending))
        return nullptr;
    if (const auto known = m_orders.find(order); known != m_orders.end())
        return &known->second;
    std::vector<std::uint32_t> rows(m_table.rowCount);
    std::iota(rows.begin(), rows.end(), 0);
    for (std::size_t left = order.size(); left > 0; --left)
        sortRowsBy(reader(order[left - 1].column), order[left - 1].descending, m_progress, rows);
    return &m_orders.emplace(order, std::move(rows)).first->second;
}

TableScan::TableScan(OpenSqlTable& table)
    : m_table(table)
    , m_batches(table.table().columns.size())
{
}

void TableScan::start(const ScanPlan& plan, std::span<sqlite3_value*> values)
{
    const SqlTable& table = m_table.table();
    for (Batch& batch : m_batches)
        batch.keys.clear();
    m_start = m_place = m_end = 0;
    if (table.rowsFor) {
        m_argument = wholeBoundOf(values[0]).value_or(kSqlNull);
        if (m_argument < 0 || m_argument >= table.rowCount)
            return;
        m_rowsOfFunction = table.rowsFor(static_cast<std::uint32_t>(m_argument), m_table.progress());
        m_rows = &m_rowsOfFunction;
        m_end = m_rowsOfFunction.size();
        return;
    }
    const auto isNull = [](sqlite3_value* value) { return sqlite3_value_type(value) == SQLITE_NULL; };
    if (std::ranges::any_of(values, isNull))
        return;
    m_rows = m_table.rowsIn(plan.order);
    m_end = table.rowCount;
    for (std::size_t place = 0; place < plan.equalities; ++place)
        keepEqual(plan.order[place].column, values[place]);
    if (plan.hasLower || plan.hasUpper) {
        const auto least = plan.hasLower ? wholeBoundOf(values[plan.equalities]) : std::nullopt;
        const auto most = plan.hasUpper ? wholeBoundOf(values.back()) : std::nullopt;
        keepBetween(plan.order[plan.equalities].column, least.value_or(kSqlNull), most.value_or(INT64_MAX));
    }
    m_start = m_place;
}

void TableScan::keepEqual(std::size_t column, sqlite3_value* value)
{
    const SqlReader& reader = m_table.reader(column);
    const std::optional<SqlKey> key = reader.words ? keyOfWord(*reader.words, value) : wholeBoundOf(value);
    if (key)
        keepBetween(column, *key, *key);
    else
        m_end = m_place;
}

void TableScan::keepBetween(std::size_t column, SqlKey least, SqlKey most)
{
    if (!m_rows && m_table.table().columns[column].isRowNumber) {
        const auto end = static_cast<SqlKey>(m_end);
        m_place = static_cast<std::size_t>(std::clamp(least, static_cast<SqlKey>(m_place), end));
        m_end = static_cast<std::size_t>(std::clamp<SqlKey>(most, -1, end - 1) + 1);
        return;
    }
    const SqlReader& reader = m_table.reader(column);
    const auto keyOfRow = [&](std::uint32_t row) { return reader.keyAt(row); };
    const auto first =
        std::ranges::lower_bound(m_rows->begin() + static_cast<std::ptrdiff_t>(m_place),
                                 m_rows->begin() + static_cast<std::ptrdiff_t>(m_end), least, {}, keyOfRow);
    const auto last =
        std::ranges::upper_bound(first, m_rows->begin() + static_cast<std::ptrdiff_t>(m_end), most, {}, keyOfRow);
    m_place = static_cast<std::size_t>(first - m_rows->begin());
    m_end = static_cast<std::size_t>(last - m_rows->begin());
}

SqlKey TableScan::key(std::size_t column)
{
    // Rows in another order lie far apart. Fetched together, their cache misses overlap.
    constexpr std::size_t kLongestBatch = 128;
    Batch& batch = m_batches[column];
    if (m_place - batch.first >= batch.keys.size()) {
        const SqlReader& reader = m_table.reader(column);
        batch.first = m_place;
        batch.keys.resize(std::min({kLongestBatch, m_place - m_start + 1, m_end - m_place}));
        for (std::size_t ahead = 0; ahead < batch.keys.size(); ++ahead)
            batch.keys[ahead] = reader.keyAt(rowAt(m_place + ahead));
    }
    return batch.keys[m_place - batch.first];
}

} // namespace ringfire
