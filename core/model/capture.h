#pragma once

#include "core/base/problems.h"
#include "core/base/units.h"
#include "core/model/call_tree.h"
#include "core/model/collectives.h"
#include "core/model/memory.h"

#include <span>

namespace ringfire {

/// The frame above GPU work whose launch the trace does not hold.
constexpr std::string_view kNoLaunchFrame = "[no recorded launch]";
/// Takes the idle time of a GPU during which the trace shows nothing on the thread that ended it.
constexpr std::string_view kNoCpuWorkFrame = "[no recorded CPU work]";
constexpr std::string_view kStepFrame = "ProfilerStep";

/// The timed events of one CPU thread or GPU stream, a column per field. They are sorted by start, and an
/// event precedes those it encloses.
struct Track {
    /// Names the same thread on every rank: "main thread", "stream 7".
    std::string label;
    std::vector<Nanos> starts;
    std::vector<Nanos> ends;
    std::vector<NodeId> nodes;
};

enum class GpuWork : std::uint8_t { Compute, Communication, Copy };

struct GpuTrack : Track {
    static constexpr std::uint32_t kNoThread = UINT32_MAX;
    int device = 0;
    std::vector<GpuWork> works;
    /// When each event was launched or, if that is not recorded, when it started.
    std::vector<Nanos> launchTimes;
    std::vector<std::uint32_t> launchThreads; ///< index into Rank::threads, or kNoThread
};

struct Step {
    std::int64_t number = 0;
    TimeRange range;
};

struct Sample {
    NodeId node;
    Weight weight;
};

class ArgumentSource;
struct FlightRecord;

/// The rows of one process, each pointing at a node.
struct Rank {
    std::optional<int> number;
    std::string file;
    std::vector<std::string> otherFiles; ///< of other formats, whose rows have joined those of `file`
    std::string host; ///< if the file names it
    /// Added to the times of the tracks, this gives those since the Unix epoch by the host's clock, as far as is known.
    Nanos clockBase = 0;
    std::string gpu; ///< the model, if the file names it
    std::vector<Track> threads;
    std::vector<GpuTrack> streams;
    std::vector<Step> steps;
    std::vector<Sample> samples;
    RankMemory memory;
    RankCollectives collectives;
    std::shared_ptr<const ArgumentSource> arguments; ///< null if events have none
    std::shared_ptr<const FlightRecord> flight; ///< null without a Flight Recorder dump
    std::vector<BackwardLink> backwardLinks; ///< by thread, then by start
    NodeId noCpuWork = kRootNode; ///< the node of kNoCpuWorkFrame, if there are streams
    std::string_view format; ///< of `file`: "trace", "nsys", or "run" for the benchmark's

    [[nodiscard]] const Track& trackOf(EventPlace place) const
    {
        return place.onGpu ? streams[place.track] : threads[place.track];
    }
    [[nodiscard]] std::optional<std::int64_t> stepAt(Nanos time) const;
    /// The link of the autograd node that a thread was evaluating at some time; null if none.
    [[nodiscard]] const BackwardLink* backwardLinkAt(std::uint32_t thread, Nanos time) const;

    /// Points every row at `newIds[its node]`.
    void renumberNodes(std::span<const NodeId> newIds);
    /// "rank 3", or the file's name if the rank is unknown.
    [[nodiscard]] std::string label() const;
};

/// One recording of a job, with a call tree that its ranks share. Immutable once loaded.
struct Capture {
    std::string name;
    FrameTable frames;
    CallTree tree;
    std::vector<Rank> ranks; ///< by rising number
    std::optional<int> worldSize;
    std::vector<Problem> problems;
};

} // namespace ringfire
