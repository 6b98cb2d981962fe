#include "core/table/json.h"

#include <nlohmann/json.hpp>

namespace ringfire {

struct JsonPart {
    nlohmann::ordered_json json;
};

namespace {

struct JsonOfCell {
    nlohmann::ordered_json operator()(std::monostate) const { return nullptr; }
    nlohmann::ordered_json operator()(const std::shared_ptr<const JsonPart>& part) const { return part->json; }
    nlohmann::ordered_json operator()(const auto& plain) const { return plain; }
};

Cell cellOfJson(nlohmann::ordered_json json)
{
    const auto part = std::make_shared<JsonPart>();
    part->json = std::move(json);
    Cell cell;
    cell.value = part;
    return cell;
}

nlohmann::ordered_json objectOfFields(const std::vector<JsonField>& fields)
{
    auto object = nlohmann::ordered_json::object();
    for (const JsonField& field : fields)
        object[field.key] = std::visit(JsonOfCell(), field.value.value);
    return object;
}

} // namespace

JsonField::JsonField(std::string_view name, Cell content)
    : key(name)
    , value(std::move(content))
{
}

JsonField::JsonField(const Table& table)
    : JsonField(table.key, jsonRows(table))
{
}

Cell jsonObject(const std::vector<JsonField>& fields)
{
    return cellOfJson(objectOfFields(fields));
}

Cell jsonArray(const std::vector<Cell>& cells)
{
    auto array = nlohmann::ordered_json::array();
    for (const Cell& cell : cells)
        array.push_back(std::visit(JsonOfCell(), cell.value));
    return cellOfJson(std::move(array));
}

std::vector<JsonField> jsonFields(const Table& table, std::size_t row)
{
    std::vector<JsonField> fields;
    for (const Column& column : table.columns) {
        if (!column.key.empty())
            fields.emplace_back(column.key, column.read(row));
    }
    return fields;
}

Cell jsonRows(const Table& table)
{
    auto array = nlohmann::ordered_json::array();
    for (std::size_t row = 0; row < table.rowCount; ++row)
        array.push_back(objectOfFields(jsonFields(table, row)));
    return cellOfJson(std::move(array));
}

Cell recordedJsonList(std::string_view text)
{
    // Copying and writing a document recurse.
    constexpr int kMostLevels = 8;
    bool isTooDeep = false;
    const auto watchDepth = [&](int depth, nlohmann::ordered_json::parse_event_t, nlohmann::ordered_json&) {
        isTooDeep = isTooDeep || depth > kMostLevels;
        return !isTooDeep;
    };
    auto list = nlohmann::ordered_json::parse(text, watchDepth, false);
    return list.is_array() && !isTooDeep ? cellOfJson(std::move(list)) : Cell();
}

std::string writeJson(const Cell& cell, bool onOneLine)
{
    const nlohmann::ordered_json json = std::visit(JsonOfCell(), cell.value);
    return json.dump(onOneLine ? -1 : 2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

} // namespace ringfire
