#include "core/import/trace/call_arguments.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/import/trace/json_items.h"

#include <algorithm>

namespace ringfire {
namespace {

/// More than any tensor has, and few enough that sizes can be multiplied by a group's and summed.
constexpr std::int64_t kMostElements = std::int64_t{1} << 38;

std::string_view itemAt(std::string_view list, int place)
{
    JsonItems items(list);
    std::string_view item;
    for (int i = 0; i <= place; ++i)
        item = items.next().value_or("");
    return item;
}

std::optional<std::int64_t> countIn(std::string_view text, std::int64_t least, std::int64_t most)
{
    const auto value = parseInteger<std::int64_t>(text);
    return value >= least && value <= most ? value : std::nullopt;
}

std::optional<std::int64_t> elementsOfShape(std::string_view shape)
{
    std::int64_t product = 1;
    JsonItems sizes(shape);
    while (const auto text = sizes.next()) {
        const auto size = countIn(*text, 0, kMostElements);
        if (!size || __builtin_mul_overflow(product, *size, &product) || product > kMostElements)
            return std::nullopt;
    }
    return shape.starts_with('[') ? std::optional(product) : std::nullopt;
}

/// Of a list of shapes. An empty list is one that the profiler did not record.
std::optional<std::int64_t> elementsOfShapes(std::string_view list, std::uint32_t& tensors)
{
    std::optional<std::int64_t> sum;
    JsonItems shapes(list);
    for (tensors = 0; const auto shape = shapes.next(); ++tensors) {
        const auto elements = elementsOfShape(*shape);
        if (!elements || sum > kMostElements - *elements)
            return std::nullopt;
        sum = sum.value_or(0) + *elements;
    }
    return sum;
}

std::optional<float> imbalanceOfSplits(std::string_view list)
{
    double sum = 0;
    double largest = 0;
    double count = 0;
    JsonItems splits(list);
    for (; const auto text = splits.next(); ++count) {
        const auto split = countIn(*text, 0, kMostElements);
        if (!split)
            return std::nullopt;
        sum += static_cast<double>(*split);
        largest = std::max(largest, static_cast<double>(*split));
    }
    return sum > 0 ? std::optional(static_cast<float>(largest * count / sum)) : std::nullopt;
}

/// What record_shapes=True adds, a list each.
struct RecordedInputs {
    std::string_view shapes, types, values;
};

void readInputs(const RecordedInputs& inputs, const CollectiveWord& word, CallArguments& out)
{
    const auto elementsAt = [&](int place, std::uint32_t& tensors) -> std::optional<std::int64_t> {
        if (place == CollectiveWord::kNone)
            return std::nullopt;
        const auto type = elementTypeNamed(itemAt(inputs.types, place));
        if (type)
            out.dtype = type->name;
        // All the inputs of an annotation are tensors.
        if (word.layer == CollectiveLayer::Backend)
            return elementsOfShapes(inputs.shapes, tensors);
        tensors = 1;
        const std::string_view shape = itemAt(inputs.shapes, place);
        return type ? elementsOfShape(shape) : elementsOfShapes(shape, tensors);
    };
    std::uint32_t outputTensors = 0;
    out.elementsOut = elementsAt(word.output, outputTensors);
    out.elementsIn = elementsAt(word.input, out.inputTensors);
    out.peer = countIn(itemAt(inputs.values, word.peer), 0, limits::kMostRanks);
    if (word.splits != CollectiveWord::kNone)
        out.imbalance = std::max(imbalanceOfSplits(itemAt(inputs.values, word.splits)),
                                 imbalanceOfSplits(itemAt(inputs.values, word.splits + 1)));
}

} // namespace

CallArguments readCallArguments(std::string_view text, const CollectiveWord& word,
                                const std::function<std::string_view(std::string_view)>& keep)
{
    CallArguments out;
    RecordedInputs inputs;
    JsonItems members(text.starts_with('{') ? text : std::string_view());
    while (const auto key = members.next()) {
        const std::string_view value = members.next().value_or("");
        if (key == "Input Dims" || key == "Input dims") {
            inputs.shapes = value;
        } else if (key == "Input type") {
            inputs.types = value;
        } else if (key == "Concrete Inputs") {
            inputs.values = value;
        } else if (key == "Collective name") {
            out.recordedName = keep(value);
        } else if (key == "In msg nelems" || key == "Out msg nelems") {
            (key->front() == 'I' ? out.elementsIn : out.elementsOut) = countIn(value, 0, kMostElements);
        } else if (key == "dtype") {
            const auto type = elementTypeNamed(value);
            out.dtype = type ? type->name : keep(value);
        } else if (key == "Group size") {
            out.groupSize = countIn(value, 1, limits::kMostRanks);
        } else if (key == "Process Group Name" || (key == "Process Group ID" && out.groupName.empty())) {
            out.groupName = keep(value);
        } else if (key == "Process Group Description") {
            out.groupDescription = keep(value);
        } else if (key == "Process Group Ranks") {
            out.groupRanks = keep(value);
        } else if (key == "In split size" || key == "Out split size") {
            out.imbalance = std::max(out.imbalance, imbalanceOfSplits(value));
        } else if (key == "Seq") {
            out.sequence = countIn(value, 0, INT64_MAX);
        } else if (key == "Src Rank" || key == "Dst Rank") {
            out.peer = countIn(value, 0, limits::kMostRanks);
        }
    }
    if (word.layer != CollectiveLayer::Record && word.layer != CollectiveLayer::Kernel && out.recordedName.empty())
        readInputs(inputs, word, out);
    return out;
}

GroupRanks readGroupRanks(std::string_view list, std::optional<int> size)
{
    GroupRanks ranks;
    JsonItems items(list);
    while (const auto text = items.next()) {
        const auto rank = countIn(*text, 0, INT32_MAX);
        if (!rank)
            return {};
        ranks.append(static_cast<int>(*rank));
    }
    return !size || std::cmp_equal(ranks.size(), *size) ? ranks : GroupRanks();
}

} // namespace ringfire
