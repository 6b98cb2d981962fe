#pragma once

#include "core/base/ids.h"
#include "core/base/units.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace ringfire {

// Frames that say why an allocation lacks its stack.
constexpr std::string_view kOlderFrame = "[older than the history]";
constexpr std::string_view kInferredFrame = "[inferred from the stack that frees it]";
constexpr std::string_view kNoStackFrame = "[no recorded stack]";

/// The state of a device after this many events of its history. Times repeat, so they cannot name one.
using Moment = std::uint32_t;
constexpr Moment kNever = UINT32_MAX;

/// The number that the profiler gives the host's memory.
constexpr int kCpuDevice = -1;

enum class SiteId : std::uint32_t {};
constexpr SiteId kRootSite{0};

/// A stack together with the line in each of its frames, which the call tree does not tell apart.
/// A parent precedes its children, and the root is its own parent.
struct Site {
    SiteId parent = kRootSite;
    NodeId node{};
    std::uint32_t line = 0; ///< 0 if unknown
};

/// A range of addresses that is held at the moments [start, end).
struct Lease {
    std::uint64_t address = 0; ///< 0 if unknown
    Bytes size = 0;
    Moment start = 0; ///< 0 if it is older than the history
    Moment end = kNever;

    [[nodiscard]] bool isLiveAt(Moment moment) const { return start <= moment && moment < end; }
};

/// Its size is what was asked for, before the allocator rounded it up.
struct Allocation : Lease {
    SiteId site = kRootSite;
    std::uint32_t context = 0; ///< index into RankMemory::contexts
};

/// Memory that the allocator holds. An expandable segment is one for each piece that was mapped.
struct Segment : Lease {
    bool expandable = false;
    bool privatePool = false;
};

struct OutOfMemory {
    Moment moment = 0;
    std::optional<Bytes> size;
    std::optional<Bytes> deviceFree;
    SiteId site = kRootSite;
};

struct ReservedChange {
    Moment moment = 0;
    Bytes bytes = 0; ///< from then on
};

/// How the allocator makes the size of a block from that of a request.
struct BlockRounding {
    /// `roundup_power2_divisions`, for requests from 1 MiB, from 2 MiB, from 4 MiB and so on. The first and the last
    /// also hold for all that is smaller or larger.
    std::array<std::uint32_t, 16> divisions{};

    [[nodiscard]] Bytes operator()(Bytes request) const;
};

/// The history of one device's allocator.
struct DeviceMemory {
    int number = 0;
    std::vector<Allocation> allocations; ///< by rising start
    std::vector<Segment> segments; ///< none in a trace
    std::vector<OutOfMemory> ooms;
    std::vector<ReservedChange> reserved; ///< from moment 0 on; empty if unknown
    std::vector<Bytes> live{0}; ///< by moment
    std::vector<Nanos> times; ///< by moment, never falling; empty if unknown
    Moment peak = 0; ///< the first with the most live bytes
    Moment dynamicPeak = 0; ///< the same without what is older than the history
    /// The rounded sizes of the allocated blocks whose address no event names. Unknown in a trace.
    std::optional<Bytes> staticBytes;
    std::vector<Lease> finalBlocks; ///< those in use at the end of a snapshot, by address
    BlockRounding rounding;
    bool isCutShort = false; ///< its snapshot is truncated, so its peak is a lower bound and its static bytes unknown

    [[nodiscard]] Moment lastMoment() const { return static_cast<Moment>(live.size() - 1); }
    [[nodiscard]] std::optional<Bytes> reservedAt(Moment moment) const;
    /// What an allocation takes up in its segment: as listed if it lasts to the end, and else by the rounding.
    [[nodiscard]] Bytes blockSizeOf(const Allocation& allocation) const;
    /// The last moment whose time is not after `time`. Needs times.
    [[nodiscard]] Moment momentAt(Nanos time) const;
    /// "1.20 s (event 512)", from the start of the history.
    [[nodiscard]] std::string describe(Moment moment) const;
};

/// "device 0" or "CPU".
std::string deviceLabel(int number);

/// A range of record_function().
struct MemoryAnnotation {
    std::string name;
    TimeRange range; ///< reaches to the limits of Nanos where its start or end is not recorded
};

/// The memory of one process.
struct RankMemory {
    /// The first is the default: one that ran out of memory, or else the GPU with the highest recorded peak. Of the
    /// rest, those with a history come first, then by number, with the CPU last.
    std::vector<DeviceMemory> devices;
    std::vector<Site> sites;
    std::vector<std::string> contexts; ///< of torch.compile; the first is empty
    std::vector<MemoryAnnotation> annotations; ///< by rising start

    /// The device of that number or, with none given, the default. Null if there is no such device.
    [[nodiscard]] const DeviceMemory* device(std::optional<int> number) const;
    [[nodiscard]] NodeId nodeOf(SiteId site) const { return sites[toIndex(site)].node; }
};

} // namespace ringfire
