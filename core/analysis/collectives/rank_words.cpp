// Lists of ranks in a sentence.

#include "core/analysis/collectives/collective_match.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

std::string describeRanks(std::vector<int> numbers)
{
    constexpr std::size_t kMostParts = 8;
    std::ranges::sort(numbers);
    std::vector<std::string> parts;
    for (std::size_t first = 0; first < numbers.size();) {
        std::size_t last = first;
        while (last + 1 < numbers.size() && numbers[last + 1] - 1 == numbers[last])
            ++last;
        last = last - first < 2 ? first : last;
        if (parts.size() == kMostParts) {
            parts.push_back(fmt::format("{} more", numbers.size() - first));
            break;
        }
        parts.push_back(last == first ? std::to_string(numbers[first])
                                      : fmt::format("{} to {}", numbers[first], numbers[last]));
        first = last + 1;
    }
    if (parts.size() > 1) {
        parts[parts.size() - 2] += " and " + parts.back();
        parts.pop_back();
    }
    return (numbers.size() == 1 ? "rank " : "ranks ") + join(parts, ", ");
}

std::string describeRanks(const Capture& capture, const std::vector<std::uint32_t>& ranks)
{
    std::vector<int> numbers;
    numbers.reserve(ranks.size());
    for (const std::uint32_t rank : ranks)
        numbers.push_back(capture.ranks[rank].number.value_or(static_cast<int>(rank)));
    return describeRanks(std::move(numbers));
}

} // namespace ringfire
