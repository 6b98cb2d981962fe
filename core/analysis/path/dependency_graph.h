#pragma once

#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/path/thread_index.h"

#include <memory>

// What waited for what in a job. A point happens when the last of its dependencies allows it. No dependency holds
// slack, so a replay with other weights gives the times that the job would have had.

namespace ringfire {

enum class PointId : std::uint32_t {};
/// Precedes every point that depends on nothing else, by as much as it did in the recording.
constexpr PointId kOriginPoint{0};

struct Point {
    enum class Kind : std::uint8_t {
        Join, ///< the last of several others, on no rank
        OnThread,
        WorkStart, ///< of a kernel, a copy or Gloo's work
        WorkEnd,
    };
    Nanos time = 0; ///< as recorded, by its rank's clock
    std::uint32_t rank = 0;
    std::uint32_t track = 0;
    std::uint32_t row = 0; ///< of work
    Kind kind = Kind::Join;
    bool onGpu = false;

    [[nodiscard]] EventPlace place() const { return {onGpu, track, row}; }
};

struct Dependency {
    enum class Kind : std::uint8_t {
        Order, ///< takes no time
        ThreadWork,
        WaitTail, ///< on the waiting thread: what is left of a wait once it is over. `subject` as below, or 0
        GpuWait, ///< the same tail, from the GPU work that was waited for. `subject` is the node of the call
        OtherWait, ///< the same, from Gloo's work or from the autograd thread
        Handoff, ///< time on the main thread before the autograd thread wakes
        Work, ///< `subject` is its node
        Transfer, ///< `subject` indexes DependencyGraph::transfers
        Lag, ///< before work
        UnrecordedWork, ///< the parts of a CUDA graph that the profiler left out
        EarlierWork, ///< GPU work from before the recording
    };
    PointId from{}, to{};
    Nanos weight = 0;
    std::uint32_t subject = 0;
    Kind kind = Kind::Order;
    bool inferred = false;
};

/// Data that moves in one kernel of each member, or in Gloo's work.
struct Transfer {
    std::vector<CallId> calls; ///< of its first member, who may have batched several
    std::vector<std::pair<std::uint32_t, NodeId>> members; ///< each rank, and the node of its work
    Nanos duration = 0;
    bool isMatched = false; ///< if not, the duration holds the wait for other ranks too
};

/// A thread that runs steps, launches work, evaluates autograd nodes or calls collectives.
struct GraphThread {
    std::uint32_t rank = 0;
    std::uint32_t track = 0;
    ThreadIndex index;
    std::vector<PointId> points; ///< in order
};

/// The time that GPU work lay idle for no reason that the graph knows.
struct UnexplainedLag {
    Nanos total = 0;
    Nanos longest = 0;
    PointId beforeLongest{}; ///< the start of the work that the longest one delayed
};

struct GraphStep {
    std::optional<std::int64_t> number; ///< nothing for a whole capture without steps
    PointId start{}, finish{};
    Nanos measured = 0;
    PointId hostStart{}, hostFinish{}; ///< the same by the slices alone, whatever the GPU still has to do
    UnexplainedLag unexplained; ///< on the stream that has most
};

struct DependencyGraph {
    std::shared_ptr<const Capture> capture;
    std::vector<Point> points;
    /// Those of one point stand together, and after those of every point that it depends on.
    std::vector<Dependency> dependencies;
    std::vector<std::uint32_t> firstDependency; ///< by point
    std::vector<Transfer> transfers;
    std::vector<GraphThread> threads; ///< by rank, then by track
    std::vector<std::vector<PointId>> firstOfStream; ///< by rank and stream. Each row has a start and then an end
    std::vector<GraphStep> steps;
    std::vector<std::string> warnings;

    [[nodiscard]] const Point& operator[](PointId id) const { return points[toIndex(id)]; }
    [[nodiscard]] PointId startOf(std::uint32_t rank, EventPlace work) const
    {
        return toId<PointId>(toIndex(firstOfStream[rank][work.track]) + std::size_t{2} * work.row);
    }
    [[nodiscard]] PointId endOf(std::uint32_t rank, EventPlace work) const
    {
        return toId<PointId>(toIndex(startOf(rank, work)) + 1);
    }
    /// Null if the graph leaves the thread out.
    [[nodiscard]] const GraphThread* threadOf(std::uint32_t rank, std::uint32_t track) const;
};

/// Throws an Error if no rank has timed work.
DependencyGraph buildDependencyGraph(std::shared_ptr<const Capture> capture, const Matching& matching,
                                     const Progress& progress);

} // namespace ringfire
