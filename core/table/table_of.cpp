#include "core/table/table_of.h"

namespace ringfire {

Column& appendColumn(Table& table, std::string_view key, std::string_view title, Quantity quantity, ByRow<Cell> read)
{
    table.columns.push_back({std::string(key), std::string(title), quantity, std::move(read)});
    return table.columns.back();
}

ByRow<Cell> cellReader(std::shared_ptr<const void> rows, Cell (*read)(const void* rows, std::size_t row))
{
    return [rows = std::move(rows), read](std::size_t row) { return read(rows.get(), row); };
}

} // namespace ringfire
