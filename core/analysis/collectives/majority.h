#pragma once

#include <algorithm>

namespace ringfire {

/// Of the groups of ranks that disagree with each other, the one that is larger than any other. Its ranks are taken
/// to be right, and the others are at fault. Null in a tie, in which all are. There must be a group.
auto majorityOf(const auto& groups, auto sizeOf)
{
    const auto& largest = *std::ranges::max_element(groups, {}, sizeOf);
    return std::ranges::count(groups, sizeOf(largest), sizeOf) == 1 ? &largest : nullptr;
}

} // namespace ringfire
