#include "core/base/word_lists.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

std::string joinWithAnd(const std::vector<std::string>& items)
{
    if (items.size() < 2)
        return join(items, "");
    return join({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

} // namespace

std::string listInWords(std::vector<std::string> items)
{
    constexpr std::size_t kMostNamed = 4;
    std::ranges::sort(items, naturalLess);
    if (items.size() > kMostNamed) {
        const std::size_t unnamed = items.size() - (kMostNamed - 1);
        items.resize(kMostNamed);
        items.back() = fmt::format("{} more", unnamed);
    }
    return joinWithAnd(items);
}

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
    return (numbers.size() == 1 ? "rank " : "ranks ") + joinWithAnd(parts);
}

} // namespace ringfire
