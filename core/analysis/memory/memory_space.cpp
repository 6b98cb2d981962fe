#include "core/analysis/memory/memory_space.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

template <typename Row>
std::vector<Row> liveByAddress(const std::vector<Row>& rows, Moment moment)
{
    std::vector<Row> live;
    std::ranges::copy_if(rows, std::back_inserter(live), [&](const Row& row) { return row.isLiveAt(moment); });
    std::ranges::sort(live, {}, &Row::address);
    return live;
}

/// A free block can span the pieces of an expandable segment, but never two segments.
std::vector<Segment> joinMappedPieces(const std::vector<Segment>& pieces)
{
    std::vector<Segment> joined;
    for (const Segment& piece : pieces) {
        if (!joined.empty() && piece.expandable && joined.back().expandable
            && piece.privatePool == joined.back().privatePool
            && joined.back().address + joined.back().size == piece.address)
            joined.back().size += piece.size;
        else
            joined.push_back(piece);
    }
    return joined;
}

Space totalsAt(const DeviceMemory& device, Moment moment)
{
    Space space{device.live[moment], device.reservedAt(moment)};
    if (space.reserved >= space.live)
        space.unused = *space.reserved - space.live;
    return space;
}

} // namespace

Space spaceAt(const DeviceMemory& device, Moment moment)
{
    Space space = totalsAt(device, moment);
    if (device.segments.empty() || !space.unused)
        return space;
    const std::vector<Allocation> blocks = liveByAddress(device.allocations, moment);
    Bytes largest = 0;
    Bytes inPrivatePools = 0;
    Bytes padding = 0;
    auto block = blocks.begin();
    for (const Segment& segment : joinMappedPieces(liveByAddress(device.segments, moment))) {
        const std::uint64_t end = segment.address + segment.size;
        std::uint64_t freeFrom = segment.address;
        const auto gapUntil = [&](std::uint64_t address) {
            const Bytes gap = address > freeFrom ? static_cast<Bytes>(address - freeFrom) : 0;
            if (segment.privatePool)
                inPrivatePools += gap;
            else
                largest = std::max(largest, gap);
        };
        for (; block != blocks.end() && block->address < end; ++block) {
            gapUntil(block->address);
            const Bytes blockSize = device.blockSizeOf(*block);
            freeFrom = std::max(freeFrom, block->address + blockSize);
            padding = std::min(padding + blockSize - block->size, *space.unused);
        }
        gapUntil(end);
    }
    space.largestFreeBlock = largest;
    space.unusedInPrivatePools = inPrivatePools;
    space.padding = padding;
    return space;
}

std::string OomDetails::describe() const
{
    const auto text = [](std::optional<Bytes> bytes) { return bytes ? formatWeight(*bytes, Unit::Size) : "unknown"; };
    return fmt::format("requested {}. Free on the device: {}. Reserved but unused: {}{}. Largest free block: {}",
                       text(oom.size), text(oom.deviceFree), text(space.unused),
                       space.unusedInPrivatePools > 0
                           ? fmt::format(" ({} of it in private pools)", text(space.unusedInPrivatePools))
                           : "",
                       text(space.largestFreeBlock));
}

std::vector<OomDetails> oomDetails(const DeviceMemory& device, const Progress& progress)
{
    constexpr std::size_t kMeasured = 100;
    std::vector<OomDetails> details;
    for (const OutOfMemory& oom : device.ooms) {
        progress.throwIfCancelled();
        const bool measure = device.ooms.size() - details.size() <= kMeasured;
        details.push_back({oom, measure ? spaceAt(device, oom.moment) : totalsAt(device, oom.moment)});
    }
    return details;
}

} // namespace ringfire
