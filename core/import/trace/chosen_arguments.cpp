#include "core/import/trace/chosen_arguments.h"

#include "core/import/trace/json_items.h"

#include <cmath>

namespace ringfire {
namespace {

std::string withoutSpaces(std::string_view json)
{
    std::string compact;
    bool quoted = false;
    bool escaped = false;
    for (const char c : json) {
        if (quoted || !isSpace(c))
            compact += c;
        if (c == '"' && !escaped)
            quoted = !quoted;
        escaped = c == '\\' && !escaped;
    }
    return compact;
}

std::optional<LaunchShape> launchShapeIn(std::string_view list)
{
    LaunchShape shape{};
    JsonItems items(list);
    for (std::uint32_t& size : shape) {
        const auto read = parseInteger<std::uint32_t>(items.next().value_or(""));
        if (!read)
            return std::nullopt;
        size = *read;
    }
    return items.next() ? std::nullopt : std::optional(shape);
}

std::optional<Bytes> byteCountIn(std::string_view number)
{
    const auto bytes = parseInteger<Bytes>(number);
    return bytes >= 0 ? bytes : std::nullopt;
}

/// Inductor writes 0 for what it could not count.
std::optional<std::int64_t> statedAmountIn(std::string_view number, double unit)
{
    const double amount = parseReal(number).value_or(0) * unit;
    return amount >= 1 && amount < 1e18 ? std::optional(std::llround(amount)) : std::nullopt;
}

} // namespace

EventArgs readChosenArguments(const ChosenFields& fields, TextTable& text)
{
    const auto keep = [&](std::string_view list) { return text.intern(toUtf8(withoutSpaces(list))); };
    return {.shapes = keep(fields.shapes),
            .types = keep(fields.types),
            .strides = keep(fields.strides),
            .concreteInputs = keep(fields.concreteInputs),
            .grid = launchShapeIn(fields.grid),
            .block = launchShapeIn(fields.block),
            .registers = parseInteger<std::uint32_t>(fields.registers),
            .sharedMemory = byteCountIn(fields.sharedMemory),
            .bytes = byteCountIn(fields.bytes),
            .statedFlops = statedAmountIn(fields.statedFlops, 1),
            .statedBytes = statedAmountIn(fields.statedGigabytes, 1e9)};
}

ArgsPoolBuilder::ArgsPoolBuilder(const std::vector<RawDetails>& details, const TextTable& text, ArgsPool& pool)
    : m_details(details)
    , m_text(text)
    , m_pool(pool)
    , m_idsByDetails(details.size())
{
}

ArgsId ArgsPoolBuilder::idOf(std::uint32_t details)
{
    std::optional<ArgsId>& id = m_idsByDetails[details];
    if (id)
        return *id;
    EventArgs args = m_details[details].args;
    for (StringId* list : {&args.shapes, &args.types, &args.strides, &args.concreteInputs})
        *list = m_pool.text.intern(m_text[*list]);
    const auto [entry, added] = m_ids.try_emplace(args, toId<ArgsId>(m_pool.rows.size()));
    if (added)
        m_pool.rows.push_back(args);
    id = entry->second;
    return *id;
}

} // namespace ringfire
