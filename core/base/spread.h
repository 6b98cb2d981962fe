#pragma once

#include "core/base/units.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

namespace ringfire {

struct TimeSpread {
    Nanos median = 0; ///< of an even number, the mean of the middle two
    Nanos p95 = 0; ///< the least value that 95% do not exceed
};

/// Nothing if there are no values.
inline std::optional<TimeSpread> timeSpreadOf(std::vector<Nanos> values)
{
    if (values.empty())
        return std::nullopt;
    const auto nth = [&](std::size_t n) {
        std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(n), values.end());
        return values[n];
    };
    const std::size_t count = values.size();
    const Nanos lower = nth((count - 1) / 2);
    const Nanos upper = nth(count / 2);
    return TimeSpread{lower + (upper - lower) / 2, nth((count * 95 + 99) / 100 - 1)};
}

inline Nanos medianOf(std::vector<Nanos> values)
{
    return timeSpreadOf(std::move(values)).value_or(TimeSpread()).median;
}

/// The median distance of the values from their `median`.
inline Nanos deviationOf(std::vector<Nanos> values, Nanos median)
{
    for (Nanos& value : values)
        value = std::abs(value - median);
    return medianOf(std::move(values));
}

/// For each value, the median of all the others.
inline std::vector<Nanos> mediansOfOthers(const std::vector<Nanos>& values)
{
    if (values.size() < 2)
        return values;
    std::vector<Nanos> sorted = values;
    std::ranges::sort(sorted);
    const std::size_t others = sorted.size() - 1;
    std::vector<Nanos> medians;
    medians.reserve(values.size());
    for (const Nanos value : values) {
        const auto nthOther = [&](std::size_t n) { return sorted[n] < value ? sorted[n] : sorted[n + 1]; };
        const Nanos lower = nthOther((others - 1) / 2);
        medians.push_back(lower + (nthOther(others / 2) - lower) / 2);
    }
    return medians;
}

} // namespace ringfire
