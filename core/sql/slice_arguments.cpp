#include "core/sql/slice_arguments.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/import/trace/json_items.h"

#include <fmt/core.h>

#include <cmath>
#include <mutex>

namespace ringfire {
namespace {

constexpr std::string_view kGroupNameArgument = "Process Group Name";
/// Finding a place in a file costs far more than reading on from it.
constexpr std::uint32_t kArgumentRowsAtOnce = 4096;
constexpr std::size_t kArgumentRunsForEachCore = 4;

/// A number if it reads as one.
Cell typedArgument(std::string_view text)
{
    if (const auto whole = parseInteger<std::int64_t>(text))
        return *whole;
    const bool isWhollyDigits = text.find_first_not_of("-0123456789") == std::string_view::npos;
    if (const std::optional<double> real = parseReal(text); real && std::isfinite(*real) && !isWhollyDigits)
        return *real;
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
    const FoundSlice slice = m_slices[id];
    if (const std::optional<std::string> held = heldArgumentOf(slice.rank(), slice.place(), name))
        return held->empty() ? Cell() : typedArgument(*held);
    if (std::optional<Cell> recorded = collectiveValueOf(id, name))
        return std::move(*recorded);
    return valueInFile(id, name);
}

std::optional<Cell> SliceArguments::collectiveValueOf(std::uint32_t id, std::string_view name)
{
    const FrameTable& frames = m_slices.capture().frames;
    while (m_isCollective.size() < frames.size()) {
        const Frame frame = frames[toId<FrameId>(m_isCollective.size())];
        m_isCollective.push_back(collectiveWordOf(frame).has_value());
        m_carriesCallArguments.push_back(m_isCollective.back() && carriesCallArguments(frame));
    }
    const FoundSlice slice = m_slices[id];
    const std::size_t frame = toIndex(m_slices.frameOf(slice));
    if (!m_isCollective[frame]) {
        const bool onlyCollectivesHaveIt = name.ends_with(" msg nelems") || name.starts_with("Process Group ")
            || name == "Collective name" || name == "Group size";
        return onlyCollectivesHaveIt ? std::optional(Cell()) : std::nullopt;
    }
    if (!m_carriesCallArguments[frame])
        return std::nullopt;
    const CallArgumentIndex& calls = m_calls.try_emplace(slice.track.rankIndex, slice.rank()).first->second;
    const Cell value = argumentNamed(calls.argumentsAt(slice.place()), name);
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
    const std::uint32_t runId = id - placeInRun;
    if (!known->second.contains(runId))
        readRunsFrom(runId, slice.row >= kArgumentRowsAtOnce && known->second.contains(runId - kArgumentRowsAtOnce));
    return known->second.at(runId).at(placeInRun);
}

void SliceArguments::readRunsFrom(std::uint32_t firstId, bool followsRun)
{
    const FoundSlice first = m_slices[firstId];
    const std::size_t rows = first.track.events->nodes.size();
    const std::size_t runsLeft = (rows - first.row + kArgumentRowsAtOnce - 1) / kArgumentRowsAtOnce;
    // A query that has just read the run before is most likely on its way through the whole track.
    const std::size_t runs = followsRun ? std::min<std::size_t>(runsLeft, kArgumentRunsForEachCore * usableCores()) : 1;
    std::mutex keeping;
    parallelFor(runs, usableCores(), [&](std::size_t run) {
        const auto runId = static_cast<std::uint32_t>(firstId + run * kArgumentRowsAtOnce);
        const std::vector<std::vector<Argument>> lists = readRun(runId);
        const std::lock_guard lock(keeping);
        for (auto& [name, valuesByRun] : m_read) {
            std::vector<Cell>& values = valuesByRun[runId];
            values.resize(lists.size());
            for (std::size_t place = 0; place < lists.size(); ++place)
                values[place] = argumentNamed(lists[place], name);
        }
    });
}

std::vector<std::vector<Argument>> SliceArguments::readRun(std::uint32_t firstId) const
{
    const FoundSlice first = m_slices[firstId];
    const std::size_t end = std::min(first.track.events->nodes.size(), std::size_t{first.row} + kArgumentRowsAtOnce);
    std::vector<Frame> frames;
    for (std::uint32_t row = first.row; row < end; ++row)
        frames.push_back(m_slices.capture().frames[m_slices.frameOf({first.track, row})]);
    return first.rank().arguments->readRows(first.rank(), first.place(), frames, m_progress);
}

} // namespace ringfire
