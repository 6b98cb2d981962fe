#include "core/model/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace ringfire {

Bytes BlockRounding::operator()(Bytes request) const
{
    constexpr std::uint64_t kSmallestBlock = 512;
    constexpr int kMebibyteBits = 20;
    const auto size = static_cast<std::uint64_t>(request);
    const std::size_t interval = std::bit_width(size >> (kMebibyteBits + 1));
    const std::uint64_t parts = divisions[std::min(interval, divisions.size() - 1)];
    const bool isDivided = parts > 1 && size > kSmallestBlock * parts;
    const std::uint64_t step = isDivided ? std::bit_floor(size) / std::bit_floor(parts) : kSmallestBlock;
    return static_cast<Bytes>((size + step - 1) / step * step);
}

Bytes DeviceMemory::blockSizeOf(const Allocation& allocation) const
{
    const auto block = std::ranges::lower_bound(finalBlocks, allocation.address, {}, &Lease::address);
    const bool isListed = allocation.end == kNever && block != finalBlocks.end() && block->address == allocation.address
        && block->size >= allocation.size;
    return isListed ? block->size : rounding(allocation.size);
}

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
    return times.empty() ? event : fmt::format("{} ({})", formatTime(times[moment] - times[0]), event);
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
