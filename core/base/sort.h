#pragma once

#include "core/base/progress.h"

#include <algorithm>
#include <vector>

namespace ringfire {

/// A stable sort that takes linear time on a few sorted runs, which is how profilers write events.
template <typename T, typename Less>
void sortRuns(std::vector<T>& items, Less less, const Progress& progress)
{
    std::vector<typename std::vector<T>::iterator> bounds{items.begin()};
    while (bounds.back() != items.end())
        bounds.push_back(std::is_sorted_until(bounds.back(), items.end(), less));
    while (bounds.size() > 2) {
        std::size_t kept = 1;
        for (std::size_t run = 0; run + 1 < bounds.size(); run += 2) {
            progress.throwIfCancelled();
            const auto middle = bounds[run + 1];
            const auto last = bounds[std::min(run + 2, bounds.size() - 1)];
            if (middle != last) {
                // Only the stretch in which the two runs overlap has to move.
                std::inplace_merge(std::upper_bound(bounds[run], middle, *middle, less), middle,
                                   std::lower_bound(middle, last, *(middle - 1), less), less);
            }
            bounds[kept++] = last;
        }
        bounds.resize(kept);
    }
}

} // namespace ringfire
