// A pickler pushes a container, then a mark and a batch of its items, and only then moves those in. A container of one
// item gets no mark. So where a file stops, the stack holds the way from the root to the record that was being written.

#include "core/io/pickle_builder.h"

#include <ranges>

namespace ringfire {
namespace {

using Values = std::span<const PickleValue>;

/// The stack after the root, parted at its marks.
std::vector<Values> batchesOn(Values stack, std::span<const std::size_t> marks)
{
    std::vector<Values> batches;
    std::size_t start = 1;
    for (const std::size_t mark : marks) {
        if (mark > start || !batches.empty())
            batches.push_back(stack.subspan(start, mark - start));
        start = std::max(start, mark);
    }
    batches.push_back(stack.subspan(start));
    return batches;
}

/// Leaves out the loose keys and values of an unfinished item.
Values itemsOfOneType(Values batch)
{
    const auto differs = [&](PickleValue value) { return value.type() != batch[0].type(); };
    return {batch.begin(), std::ranges::find_if(batch, differs)};
}

/// The keys and values that a batch of a dict starts with.
Values leadingPairs(Values batch)
{
    std::size_t size = 0;
    while (size + 1 < batch.size() && batch[size].type() == PickleValue::Type::String)
        size += 2;
    return batch.first(size);
}

} // namespace

std::optional<Pickle> PickleBuilder::salvage(Values stack, std::span<const std::size_t> marks, std::uint64_t bytes)
{
    if (stack.empty() || !(stack[0].isDict() || stack[0].isList()) || (!marks.empty() && marks[0] == 0))
        return std::nullopt;
    const std::vector<Values> batches = batchesOn(stack, marks);
    auto batch = batches.begin();
    std::vector<std::pair<PickleValue, Values>> open{{stack[0], {}}}; // with the items that each lacks, outermost first
    if (stack[0].isDict()) {
        const Values pairs = leadingPairs(*batch);
        const Values rest = batch++->subspan(pairs.size());
        const bool isLastValueOpen = !pairs.empty() && (rest.empty() || rest[0].type() != PickleValue::Type::String);
        open[0].second = isLastValueOpen && pairs.back().isDict() ? pairs.first(pairs.size() - 2) : pairs;
        if (isLastValueOpen && pairs.back().isList())
            open.emplace_back(pairs.back(), Values());
        if (open.size() > 1 && !rest.empty() && rest[0].isList()) {
            open.back().second = rest.first(1);
            open.emplace_back(rest[0], Values());
        }
        if (rest.size() > open.size() - std::min<std::size_t>(open.size(), 2))
            batch = batches.end();
    }
    for (; batch != batches.end() && !batch->empty() && open.back().first.isList(); ++batch) {
        const Values items = itemsOfOneType(*batch);
        open.back().second = items[0].isList() ? items : items.first(items.size() - 1);
        if (!items[0].isList())
            break;
        open.emplace_back(items.back(), Values());
        if (items.size() < batch->size())
            break;
    }
    for (const auto& [container, items] : std::views::reverse(open)) {
        fill(container, items, bytes);
        m_pickle.m_unfinished.push_back(container);
    }
    if (m_pickle.contents(stack[0]).empty())
        return std::nullopt;
    return finish(stack[0], bytes);
}

} // namespace ringfire
