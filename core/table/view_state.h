#pragma once

#include "core/base/units.h"
#include "core/model/flame_options.h"
#include "core/model/what_if.h"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ringfire {

enum class Tab : std::uint8_t {
    Overview,
    Flame,
    Timeline,
    Collectives,
    Memory,
    Operators,
    Steps,
    Diff,
    Benchmark,
    Query
};
/// As --view and JSON spell them, by Tab.
constexpr std::array<std::string_view, 10> kTabNames{"overview",  "flame", "timeline", "collectives", "memory",
                                                     "operators", "steps", "diff",     "benchmark",   "query"};

std::optional<Tab> tabNamed(std::string_view name);

/// Frames in the form of writeFrame(), from the top of the picture down.
using WrittenStack = std::vector<std::string>;

/// A timed event, by what its file says of it.
struct WrittenSlice {
    std::optional<int> rank;
    std::string track;
    std::string name;
    TimeRange times; ///< by the rank's own clock
    bool operator==(const WrittenSlice&) const = default;
};

/// One side of a diff.
struct WrittenSide {
    std::string capture;
    std::optional<int> rank, device;
    std::optional<std::int64_t> step;
    bool operator==(const WrittenSide&) const = default;
};

/// A rank's line of the timeline, or one of its tracks.
struct WrittenTrack {
    std::optional<int> rank;
    std::optional<std::string> track;
    bool operator==(const WrittenTrack&) const = default;
};

// What only one view reads. An empty name stands for the view's default.

struct TimelineChoices {
    bool alignsClocks = true;
    bool showsCounters = true;
    bool showsCriticalPath = false;
    std::optional<std::vector<WrittenTrack>> open; ///< once the user has opened or closed any
    std::vector<WrittenTrack> pinned;
    bool operator==(const TimelineChoices&) const = default;
};

struct CollectivesChoices {
    std::string page;
    std::string grouping;
    bool showsAllColumns = false;
    bool operator==(const CollectivesChoices&) const = default;
};

struct MemoryChoices {
    std::string page;
    std::string axis;
    std::string grouping;
    std::optional<std::array<double, 2>> visible; ///< the ends of the chart's axis, once it is zoomed
    bool operator==(const MemoryChoices&) const = default;
};

struct OperatorsChoices {
    std::string grouping;
    std::string page; ///< of the chosen row's details
    bool showsAllColumns = false;
    std::optional<double> peakTeraflops, peakGigabytesPerSecond; ///< in place of the GPU's own
    bool operator==(const OperatorsChoices&) const = default;
};

struct DiffChoices {
    std::string page;
    std::string metric;
    std::optional<std::string> domain;
    bool wholeTotals = false;
    bool perRank = false;
    WrittenStack zoom;
    std::optional<WrittenStack> selection;
    bool operator==(const DiffChoices&) const = default;
};

/// What the window shows. It holds no pointer, node or index, so it means the same once a capture is opened again.
/// Ranks, devices and steps are the numbers that users know. Ranks that have no number count down from -1.
struct ViewState {
    std::string capture; ///< its key among the open ones. Evidence leaves it empty, for the capture at hand
    Tab tab = Tab::Flame;
    std::string metric; ///< "gpu-time"; empty for the capture's default
    std::string search;
    std::optional<int> rank, device;
    std::optional<std::int64_t> step;
    std::optional<std::string> track, domain;

    /// The stretch of the timeline's axis that all views are narrowed to.
    std::optional<TimeRange> range;
    /// By rank: what put its own times on the axis when the range was chosen. A capture's only rank counts as 0.
    std::map<int, Nanos> rangeShifts;
    std::optional<TimeRange> visibleTimes;
    double linesScrolled = 0; ///< of the timeline
    std::optional<WrittenSlice> slice;

    WrittenStack zoom;
    std::optional<WrittenStack> selection; ///< the empty stack is the root
    FlameOptions flame;
    StackOptions stacks;
    /// A run of frames with one child and no weight of their own takes one row.
    bool foldsChains = true;
    std::vector<WrittenStack> unfolded; ///< the runs that the user has opened

    std::optional<std::uint32_t> moment; ///< of live-bytes: a number of events
    std::optional<WrittenSide> base, candidate; ///< of the diff, once the user has picked them

    std::vector<WhatIf> whatIfs; ///< the changes that the user is trying

    TimelineChoices timeline;
    CollectivesChoices collectives;
    MemoryChoices memory;
    OperatorsChoices operators;
    DiffChoices diff;
    std::string query; ///< the SQL that the Query view has run
    bool operator==(const ViewState&) const = default;
};

} // namespace ringfire
