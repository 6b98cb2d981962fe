#include "core/model/memory.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

std::optional<Bytes> DeviceMemory::reservedAt(Moment moment) const
{
    const auto next = std::ranges::upper_bound(reserved, moment, {}, &ReservedChange::moment);
    return next == reserved.begin() ? std::nullopt : std::optional(std::prev(next)->bytes);
}

Moment DeviceMemory::momentAt(Nanos time) const
{
    return static_cast<Moment>(std::upper_bound(times.begin() + 1, times.end(), time) - times.begin() - 1);
}

std::string DeviceMemory::describe(Moment moment) const
{
    if (lastMoment() == 0)
        return "the time of the snapshot";
    if (moment == 0)
        return "the start of the history";
    const std::string event = "event " + formatCount(moment);
    return times.empty() ? event : fmt::format("{} ({})", formatWeight(times[moment] - times[0], Unit::Time), event);
}

std::string deviceLabel(int number)
{
    return number == kCpuDevice ? "CPU" : fmt::format("device {}", number);
}

const DeviceMemory* RankMemory::device(std::optional<int> number) const
{
    const auto found = number ? std::ranges::find(devices, *number, &DeviceMemory::number) : devices.begin();
    return found == devices.end() ? nullptr : &*found;
}

} // namespace ringfire
