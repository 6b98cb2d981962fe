#include "core/load/file_times.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace ringfire {
namespace {

std::optional<TimeRange> clockTimesOf(const ImportedFile& file)
{
    if (file.historyTimes)
        return file.historyTimes;
    const Rank& rank = file.rank;
    const std::optional<TimeRange> own = rank.threads.empty() ? rank.gpuSpan() : rank.cpuSpan();
    TimeRange times;
    if (!own || __builtin_add_overflow(own->start, rank.clockBase, &times.start)
        || __builtin_add_overflow(own->end, rank.clockBase, &times.end))
        return std::nullopt;
    return times;
}

/// Containers give every rank the same pid, but ranks run at the same time.
bool isLaterTraceOfProcess(const ImportedFile& earlier, const ImportedFile& later)
{
    if (!earlier.processId || earlier.processId != later.processId || earlier.rank.host != later.rank.host)
        return false;
    const std::optional<TimeRange> first = clockTimesOf(earlier);
    const std::optional<TimeRange> second = clockTimesOf(later);
    return first && second && first->end <= second->start;
}

/// Whether the later history holds the last allocations of the earlier, and goes on from them. Each snapshot turns
/// the processor's ticks into times anew, so the times may have moved a little, though all alike.
bool repeatsHistory(const DeviceMemory& earlier, const DeviceMemory& later)
{
    constexpr Nanos kMostShift = 1'000'000;
    constexpr Nanos kMostJitter = 2000;
    constexpr std::size_t kMostCompared = 64;
    const auto recordedIn = [](const DeviceMemory& device) {
        return std::span(std::ranges::upper_bound(device.allocations, Moment{0}, {}, &Allocation::start),
                         device.allocations.end());
    };
    const std::span<const Allocation> old = recordedIn(earlier);
    const std::span<const Allocation> all = recordedIn(later);
    const auto repeatsUpTo = [&](std::size_t last) {
        const Nanos shift = later.times[all[last].start] - earlier.times[old.back().start];
        if (std::abs(shift) > kMostShift || later.times.back() - shift <= earlier.times.back() + kMostJitter)
            return false;
        for (std::size_t back = 0; back < std::min({kMostCompared, old.size(), last + 1}); ++back) {
            const Allocation& a = old[old.size() - 1 - back];
            const Allocation& b = all[last - back];
            const Nanos jitter = later.times[b.start] - earlier.times[a.start] - shift;
            if (a.address != b.address || a.size != b.size || std::abs(jitter) > kMostJitter)
                return false;
        }
        return true;
    };
    for (std::size_t last = 0; last < all.size() && !old.empty(); ++last) {
        if (repeatsUpTo(last))
            return true;
    }
    return false;
}

/// Whether the later history begins after the earlier, with blocks that this one left.
bool inheritsBlocks(const DeviceMemory& earlier, const DeviceMemory& later)
{
    if (later.times.front() < earlier.times.back())
        return false;
    absl::flat_hash_set<std::pair<std::uint64_t, Bytes>> left;
    for (const Allocation& allocation : earlier.allocations) {
        if (allocation.end == kNever)
            left.emplace(allocation.address, allocation.size);
    }
    return std::ranges::any_of(later.allocations, [&](const Allocation& allocation) {
        return allocation.start == 0 && left.contains({allocation.address, allocation.size});
    });
}

/// A snapshot names neither its host nor its process.
bool isLaterSnapshotOfProcess(const ImportedFile& earlier, const ImportedFile& later)
{
    const DeviceMemory* first = earlier.rank.memory.device({});
    const DeviceMemory* second = first ? later.rank.memory.device(first->number) : nullptr;
    if (earlier.rank.format.evidence != Evidence::Memory || !second || first->times.empty() || second->times.empty())
        return false;
    return repeatsHistory(*first, *second) || inheritsBlocks(*first, *second);
}

} // namespace

std::optional<TimeRange> recordedTimesOf(const ImportedFile& file)
{
    const std::optional<TimeRange> times = clockTimesOf(file);
    return times && times->start > kSeptember2001 ? times : std::nullopt;
}

Nanos gapBetween(std::optional<TimeRange> a, std::optional<TimeRange> b)
{
    return a && b ? std::max({Nanos{0}, a->start - b->end, b->start - a->end}) : 0;
}

bool followInTime(const std::vector<const ImportedFile*>& files)
{
    // Where hosts have no names, the skew of their clocks can put two ranks in a row. It hardly does so for all.
    bool isOneTracedProcess = files.size() > 1;
    for (std::size_t i = 1; i < files.size(); ++i) {
        const ImportedFile& earlier = *files[i - 1];
        const ImportedFile& later = *files[i];
        if (gapBetween(recordedTimesOf(earlier), recordedTimesOf(later)) > kMostClockSkew
            || isLaterSnapshotOfProcess(earlier, later))
            return true;
        isOneTracedProcess = isOneTracedProcess && isLaterTraceOfProcess(earlier, later);
    }
    return isOneTracedProcess;
}

} // namespace ringfire
