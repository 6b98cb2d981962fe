#pragma once

#include "core/base/problems.h"
#include "core/base/units.h"
#include "core/model/call_tree.h"
#include "core/model/memory.h"

#include <span>

namespace ringfire {

/// The frame above GPU work whose launch the trace does not hold.
constexpr std::string_view kNoLaunchFrame = "[no recorded launch]";

/// The timed events of one CPU thread or GPU stream, a column per field. They are sorted by start, and an
/// event precedes those it encloses.
struct Track {
    /// Names the same thread on every rank: "main thread", "stream 7".
    std::string label;
    std::vector<Nanos> starts;
    std::vector<Nanos> ends;
    std::vector<NodeId> nodes;
};

struct GpuTrack : Track {
    static constexpr std::uint32_t kNoThread = UINT32_MAX;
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

/// What one file holds: the rows of one process, each pointing at a node.
struct Rank {
    std::optional<int> number;
    std::string file;
    std::vector<Track> threads;
    std::vector<GpuTrack> streams;
    std::vector<Step> steps;
    std::vector<Sample> samples;
    RankMemory memory;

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
    std::vector<Problem> problems;
};

} // namespace ringfire
