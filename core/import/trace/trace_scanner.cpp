#include "core/import/trace/trace_scanner.h"

#include "core/base/text.h"
#include "core/io/json_text.h"

#include <simdjson.h>

#include <cstring>

namespace ringfire {
namespace {

namespace json = simdjson::ondemand;

/// Not unescaped, for no key that we read holds an escape. Its end is sought back from the value, which is a
/// fixed few steps, where a search from its start would take as many as it is long.
std::string_view keyOf(json::field& field)
{
    const char* end = field.value().raw_json_token().data() - 1;
    while (*end != '"')
        --end;
    return {field.key().raw(), end};
}

/// False if the value is missing, as in `"key": ,`.
bool readScalar(json::value& value, std::string_view& out)
{
    std::string_view token = value.raw_json_token();
    while (!token.empty() && isSpace(token.back()))
        token.remove_suffix(1);
    if (token.empty() || token[0] == ',' || token[0] == '}')
        return false;
    if (token[0] != '"') {
        out = token == "null" || token[0] == '[' || token[0] == '{' ? std::string_view() : withoutZeroFraction(token);
        return true;
    }
    out = token.substr(1, token.size() - 2);
    return token.size() >= 2 && token.back() == '"';
}

/// A value that is no list is passed over.
bool readList(json::value& value, std::string_view& out)
{
    json::array list;
    if (const auto error = value.get_array().get(list))
        return error == simdjson::INCORRECT_TYPE;
    return list.raw_json().get(out) == simdjson::SUCCESS;
}

bool readArgument(json::field& field, EventFields& fields)
{
    const std::string_view key = keyOf(field);
    if (std::string_view* slot = fields.argument(key))
        return readScalar(field.value(), *slot);
    if (std::string_view* slot = fields.listArgument(key))
        return readList(field.value(), *slot);
    return true;
}

bool readArguments(json::value& value, EventFields& fields)
{
    json::object arguments;
    if (const auto error = value.get_object().get(arguments))
        return error == simdjson::INCORRECT_TYPE;
    for (auto entry : arguments) {
        if (entry.error() != simdjson::SUCCESS || !readArgument(entry.value_unsafe(), fields))
            return false;
    }
    return true;
}

bool isFlow(std::string_view phase)
{
    return phase == "s" || phase == "f" || phase == "t";
}

/// Flows are a quarter of all events, and only those from forward to backward matter. Of the others, hardly
/// any holds a `w`, which is quicker to find than the category.
bool mayBeBackwardFlow(std::string_view fromStart)
{
    return fromStart.substr(0, fromStart.find('}')).find('w') != std::string_view::npos;
}

bool readEvent(json::object& event, const char* chunkEnd, EventFields& fields)
{
    for (auto entry : event) {
        if (entry.error() != simdjson::SUCCESS)
            return false;
        // Copying the field out, as get() does, stalls on the narrow stores that have just made it.
        json::field& field = entry.value_unsafe();
        const std::string_view key = keyOf(field);
        if (std::string_view* slot = fields.field(key)) {
            if (!readScalar(field.value(), *slot))
                return false;
            if (slot == &fields.phase && isFlow(fields.phase) && !mayBeBackwardFlow({fields.start, chunkEnd}))
                break;
        } else if (key == "args") {
            // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the end is given
            fields.arguments = {field.value().raw_json_token().data(), chunkEnd};
            if (!readArguments(field.value(), fields))
                return false;
        }
    }
    return true;
}

std::size_t countPhaseKeys(std::string_view text)
{
    std::size_t count = 0;
    std::size_t at = 0;
    const auto isKey = [&](std::size_t i) {
        return static_cast<std::uint8_t>((text[i] == '"') & (text[i + 1] == 'p') & (text[i + 2] == 'h')
                                         & (text[i + 3] == '"'));
    };
    // Counting blocks in a byte lets the compiler compare a whole vector at a time.
    constexpr std::size_t kBlock = 128;
    for (; at + kBlock + 3 <= text.size(); at += kBlock) {
        std::uint8_t inBlock = 0;
        for (std::size_t i = 0; i < kBlock; ++i)
            inBlock += isKey(at + i);
        count += inBlock;
    }
    for (; at + 4 <= text.size(); ++at)
        count += isKey(at);
    return count;
}

} // namespace

struct TraceScanner::Parser : json::parser {};

TraceScanner::TraceScanner()
    : m_parser(std::make_unique<Parser>())
{
}

TraceScanner::~TraceScanner() = default;

bool TraceScanner::scan(const EventChunk& chunk, const std::function<void(const EventFields&, Place)>& visit)
{
    static_assert(kChunkPadding >= simdjson::SIMDJSON_PADDING);
    json::document document;
    json::array events;
    if (m_parser->iterate(chunk.json, chunk.json.size() + kChunkPadding).get(document)
        || document.get_array().get(events))
        return false;

    std::size_t index = 0;
    std::size_t phases = 0;
    for (auto element : events) {
        json::value value;
        json::object event;
        EventFields fields;
        if (element.get(value) != simdjson::SUCCESS)
            return false;
        fields.start = value.raw_json_token().data();
        if (value.get_object().get(event) != simdjson::SUCCESS
            || !readEvent(event, chunk.json.data() + chunk.json.size(), fields))
            return false;
        phases += fields.phase.empty() ? 0 : 1;
        if (!isFlow(fields.phase) || fields.category == "fwdbwd" || fields.category == "forward_backward")
            visit(fields, chunk.placeOf(index, fields.start));
        ++index;
    }
    // What simdjson skips it only counts brackets in, so stray quotes there can swallow whole events.
    const bool reachedEnd = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return reachedEnd && (chunk.isRepaired() || phases == countPhaseKeys(chunk.json));
}

} // namespace ringfire
