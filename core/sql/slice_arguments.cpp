#include "core/sql/slice_arguments.h"

#include "core/base/text.h"
#include "core/import/common/held_arguments.h"
#include "core/import/trace/json_items.h"
#include "core/model/arguments.h"

#include <fmt/core.h>

#include <cmath>

namespace ringfire {
namespace {

constexpr std::string_view kGroupNameArgument = "Process Group Name";
/// Finding a place in a file costs far more than reading on from it.
constexpr std::uint32_t kArgumentRowsAtOnce = 4096;

/// A number if it reads as one.
Cell typedArgument(std::string_view text)
{
    if (const auto whole = parseInteger<std::int64_t>(text))
        return *whole;
    double real = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
    const bool isWhollyDigits = text.find_first_not_of("-0123456789") == std::string_view::npos;
    if (error == std::errc() && end == text.data() + text.size() && std::isfinite(real) && !isWhollyDigits)
        return real;
    return text == "null" ? Cell() : Cell(text);
}

Cell itemOfArgument(const Cell& list, std::size_t place)
{
    const auto* text = std::get_if<std::string>(&list.value);
    if (!text || !text->starts_with('['))
        return {};
    JsonItems items(*text);
    std::optional<std::string_view> item = items.next();
    for (; item && place > 0; --place)
        item = items.next();
    if (!item)
        return {};
    const bool isQuoted = item->data()[-1] == '"';
    return isQuoted ? Cell(decodeJsonString(*item).text) : typedArgument(*item);
}

Cell launchShapeArgument(const std::optional<LaunchShape>& shape)
{
    return shape ? Cell(fmt::format("[{},{},{}]", (*shape)[0], (*shape)[1], (*shape)[2])) : Cell();
}

/// Nothing if the model keeps no such argument.
std::optional<Cell> heldArgument(const FoundSlice& slice, std::string_view name)
{
    const Rank& rank = slice.rank();
    const EventArgs& args = rank.argsOf(slice.place());
    const auto list = [&](StringId text) { return textOrUnknown(rank.argsPool.text[text]); };
    if (name == "Input Dims" || name == "Input dims")
        return list(args.shapes);
    if (name == "Input type")
        return list(args.types);
    if (name == "Input Strides")
        return list(args.strides);
    if (name == "Concrete Inputs")
        return list(args.concreteInputs);
    if (name == "grid" || name == "block")
        return launchShapeArgument(name == "grid" ? args.grid : args.block);
    if (name == "registers per thread")
        return Cell(args.registers);
    if (name == "shared memory")
        return Cell(args.sharedMemory);
    if (name == "bytes")
        return Cell(args.bytes);
    if (name == "device" && slice.place().onGpu)
        return Cell(rank.streams[slice.place().track].device);
    return std::nullopt;
}

Cell argumentNamed(const std::vector<Argument>& arguments, std::string_view name)
{
    const auto found = std::ranges::find(arguments, name, &Argument::key);
    if (found == arguments.end())
        return {};
    return name == kGroupNameArgument ? Cell(found->value) : typedArgument(found->value);
}

} // namespace

SliceArguments::SliceArguments(const Slices& slices, Progress& progress)
    : m_slices(slices)
    , m_progress(progress)
{
}

Cell SliceArguments::valueOf(std::uint32_t id, std::string_view key)
{
    constexpr std::string_view kPrefix = "args.";
    key.remove_prefix(key.starts_with(kPrefix) ? kPrefix.size() : 0);
    std::vector<std::size_t> innermostFirst;
    while (key.ends_with(']') && contains(key, "[")) {
        const std::size_t open = key.rfind('[');
        const auto place = parseInteger<std::size_t>(key.substr(open + 1, key.size() - open - 2));
        if (!place)
            break;
        innermostFirst.push_back(*place);
        key = key.substr(0, open);
    }
    Cell value = wholeValueOf(id, key);
    for (; !innermostFirst.empty(); innermostFirst.pop_back())
        value = itemOfArgument(value, innermostFirst.back());
    return value;
}

Cell SliceArguments::wholeValueOf(std::uint32_t id, std::string_view name)
{
    if (std::optional<Cell> held = heldArgument(m_slices[id], name))
        return std::move(*held);
    if (std::optional<Cell> recorded = collectiveValueOf(id, name))
        return std::move(*recorded);
    return valueInFile(id, name);
}

void SliceArguments::findCalls()
{
    const Capture& capture = m_slices.capture();
    for (std::size_t frame = 0; frame < capture.frames.size(); ++frame)
        m_isCollective.push_back(collectiveWordOf(capture.frames[toId<FrameId>(frame)]).has_value());
    for (std::uint32_t rank = 0; rank < capture.ranks.size(); ++rank) {
        m_progress.throwIfCancelled();
        for (const Collective& call : capture.ranks[rank].collectives.calls) {
            for (const std::optional<EventPlace>& place : {call.call, call.work}) {
                if (!place || call.recordedName == kNoText)
                    continue;
                const std::uint32_t id = m_slices.idOf(rank, *place);
                if (carriesCallArguments(capture.frames[m_slices.frameOf(m_slices[id])])) {
                    const auto [entry, added] = m_calls.try_emplace(id, &call);
                    entry->second = added ? &call : nullptr;
                }
            }
        }
    }
}

std::optional<Cell> SliceArguments::collectiveValueOf(std::uint32_t id, std::string_view name)
{
    if (m_isCollective.empty())
        findCalls();
    const FoundSlice slice = m_slices[id];
    if (!m_isCollective[toIndex(m_slices.frameOf(slice))]) {
        const bool onlyCollectivesHaveIt = name.ends_with(" msg nelems") || name.starts_with("Process Group ")
            || name == "Collective name" || name == "Group size";
        return onlyCollectivesHaveIt ? std::optional(Cell()) : std::nullopt;
    }
    const auto call = m_calls.find(id);
    if (call == m_calls.end() || !call->second)
        return std::nullopt;
    const Cell value = argumentNamed(recordedArgumentsOf(*call->second, slice.rank().collectives), name);
    return value.isKnown() ? std::optional(value) : std::nullopt;
}

Cell SliceArguments::valueInFile(std::uint32_t id, std::string_view name)
{
    const FoundSlice slice = m_slices[id];
    if (!slice.rank().arguments)
        return {};
    if (!slice.rank().arguments->keeps(name))
        throw Error(
            fmt::format("a pack does not keep the argument \"{}\". Query the traces themselves", printable(name)));
    auto known = m_read.find(name);
    if (known == m_read.end())
        known = m_read.try_emplace(std::string(name)).first;
    const std::uint32_t placeInRun = slice.row % kArgumentRowsAtOnce;
    if (!known->second.contains(id - placeInRun))
        readRun(id - placeInRun);
    return known->second.at(id - placeInRun).at(placeInRun);
}

void SliceArguments::readRun(std::uint32_t firstId)
{
    const FoundSlice first = m_slices[firstId];
    const std::size_t end = std::min(first.track.events->nodes.size(), std::size_t{first.row} + kArgumentRowsAtOnce);
    std::vector<Frame> frames;
    for (std::uint32_t row = first.row; row < end; ++row)
        frames.push_back(m_slices.capture().frames[m_slices.frameOf({first.track, row})]);
    const auto lists = first.rank().arguments->readRows(first.rank(), first.place(), frames, m_progress);
    for (auto& [name, runs] : m_read) {
        std::vector<Cell>& values = runs[firstId];
        values.resize(lists.size());
        for (std::size_t place = 0; place < lists.size(); ++place)
            values[place] = argumentNamed(lists[place], name);
    }
}

} // namespace ringfire
