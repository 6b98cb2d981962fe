#include "core/base/time_range.h"

#include <fmt/core.h>

#include <array>

namespace ringfire {

std::string formatInstant(Nanos time, Nanos precision)
{
    constexpr std::array<std::string_view, 4> kUnits{"ns", "µs", "ms", "s"};
    const Nanos size = std::abs(time);
    if (size == 0)
        return "0";
    std::size_t unit = 0;
    Nanos perUnit = 1;
    for (; unit + 1 < kUnits.size() && size >= 1000 * perUnit; ++unit)
        perUnit *= 1000;
    std::string text = fmt::format("{}{}", time < 0 ? "-" : "", size / perUnit);
    if (precision < perUnit && perUnit > 1)
        text += '.';
    for (Nanos digit = perUnit; digit > std::max<Nanos>(precision, 1); digit /= 10)
        text += static_cast<char>('0' + size % digit / (digit / 10));
    return fmt::format("{} {}", text, kUnits[unit]);
}

std::string describeRange(TimeRange range)
{
    return fmt::format("{} from {}", formatWeight(lengthOf(range), Unit::Time),
                       formatInstant(range.start, lengthOf(range) / 1000));
}

} // namespace ringfire
