#include "core/base/units.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

namespace ringfire {
namespace {

std::string formatScaled(Weight weight, double step, std::span<const std::string_view> units)
{
    auto value = static_cast<double>(weight);
    std::size_t unit = 0;
    for (; std::abs(value) >= 999.5 && unit + 1 < units.size(); ++unit)
        value /= step;
    const double size = std::abs(value);
    const int decimals = unit == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

} // namespace

std::string_view unitName(Unit unit)
{
    constexpr std::array kNames{"ns", "bytes", "samples"};
    return kNames.at(static_cast<std::size_t>(unit));
}

std::string formatWeight(Weight weight, Unit unit)
{
    static constexpr std::array<std::string_view, 4> kTimes{"ns", "µs", "ms", "s"};
    static constexpr std::array<std::string_view, 6> kSizes{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    switch (unit) {
    case Unit::Time: return formatScaled(weight, 1000, kTimes);
    case Unit::Size: return formatScaled(weight, 1024, kSizes);
    case Unit::Count: break;
    }
    return formatCount(weight);
}

std::string formatTime(Nanos time)
{
    return formatWeight(time, Unit::Time);
}

std::string formatCount(std::int64_t count)
{
    std::string text = std::to_string(count);
    const std::size_t sign = count < 0 ? 1 : 0;
    for (std::size_t at = text.size(); at > sign + 3; at -= 3)
        text.insert(at - 3, 1, ',');
    return text;
}

std::string formatCount(std::size_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", formatCount(static_cast<std::int64_t>(count)), noun, count == 1 ? "" : "s");
}

std::string formatShare(Weight part, Weight whole)
{
    if (whole == 0)
        return "-";
    if (part == 0 || part == whole)
        return part == 0 ? "0%" : "100%";
    const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(whole);
    if (percent > 0 && percent < 0.05)
        return "<0.1%";
    if (percent >= 99.95 && percent < 100)
        return ">99.9%";
    return fmt::format("{:.1f}%", percent);
}

} // namespace ringfire
