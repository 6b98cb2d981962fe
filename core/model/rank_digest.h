#pragma once

#include "core/base/ids.h"
#include "core/base/spread.h"
#include "core/base/units.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ringfire {

enum class Metric : std::uint8_t {
    GpuTime,
    CpuTime,
    ExposedComm,
    GpuIdle,
    Samples,
    PeakBytes,
    AllocatedBytes,
    LiveBytes,
    CriticalTime
};

struct Sample {
    NodeId node;
    Weight weight;
};

/// Where the time of a rank's devices went. The parts add up to their span.
struct GpuBreakdown {
    Nanos compute = 0;
    Nanos overlapped = 0; ///< communication beside compute
    Nanos blocking = 0; ///< exposed communication, while launched work or a synchronising thread waits
    Nanos unqueued = 0; ///< exposed communication, over a GPU that had nothing else to run
    Nanos copies = 0;
    Nanos idle = 0;
    /// The part of `idle` that is not shown to be the CPU's doing: the next work had been launched or has no recorded
    /// launch, or a launching thread was waiting for the GPU.
    Nanos stalled = 0;

    [[nodiscard]] Nanos exposed() const { return blocking + unqueued; }
    /// The time in which the GPU lacked work.
    [[nodiscard]] Nanos starved() const { return idle - stalled + unqueued; }
    [[nodiscard]] Nanos total() const { return compute + overlapped + exposed() + copies + idle; }
    GpuBreakdown& operator+=(const GpuBreakdown& other);
};

struct StepBreakdown {
    std::optional<std::int64_t> step; ///< nothing for what was launched outside every step
    std::optional<Nanos> duration; ///< of the step on the CPU
    GpuBreakdown gpu;
    std::optional<TimeSpread> launchDelay; ///< from launch to start, over kernels and copies
};

struct RankBreakdown {
    StepBreakdown whole; ///< its duration is that of all steps together
    std::vector<StepBreakdown> steps; ///< by rising number
    GpuBreakdown busiestGpu; ///< the part of `whole` on the device that works longest
    std::vector<Nanos> exposedByCall; ///< by the rank's collectives
};

/// One step of one rank, by its own clock.
struct StepSpan {
    std::int64_t number = 0;
    Nanos start = 0; ///< of its slice, or the end of GPU work from before it if that is later
    Nanos finish = 0; ///< when its slice and the GPU work launched in it have ended
};

/// What a metric of time gave for one choice of thread and step.
struct DigestedWeights {
    Metric metric{};
    std::optional<std::string> track;
    std::optional<std::int64_t> step;
    std::vector<Sample> rows; ///< of the nodes that have any weight
};

/// How often the events of one node occur, and how long they last in all.
struct NodeCalls {
    NodeId node{};
    std::int64_t count = 0;
    Nanos time = 0;
};

class EventStore;

/// What was worked out from the events of a rank before they were dropped.
struct RankDigest {
    /// From the first start to the last end. Nothing if there was no such event.
    std::optional<TimeRange> cpuSpan, gpuSpan;
    std::size_t eventCount = 0;
    std::vector<StepSpan> steps;
    std::vector<DigestedWeights> weights;
    std::vector<NodeCalls> calls;
    std::optional<RankBreakdown> breakdown;
    std::vector<Nanos> held; ///< by collective: how long it set the rank back
    /// Where the events lie, if they are in a pack. Such a digest has all the fields above.
    std::shared_ptr<const EventStore> store;
    std::vector<NodeId> storedNodes; ///< by the nodes that the stored events point at
};

} // namespace ringfire
