#include "core/analysis/timeline/slice_links.h"

#include "core/analysis/flame/view_request.h"
#include "core/base/time_range.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

TimeRange ownRangeOf(const Rank& rank, EventPlace place)
{
    return {rank.trackOf(place).starts[place.row], rank.trackOf(place).ends[place.row]};
}

void addFlowsFrom(const Capture& capture, SliceLinks& links, const Progress& progress)
{
    const Rank& rank = capture.ranks[links.slice.rank];
    const EventPlace place = links.slice.place;
    const TimeRange range = ownRangeOf(rank, place);
    const NodeId node = rank.trackOf(place).nodes[place.row];
    std::vector<std::pair<Nanos, EventPlace>> launched;
    for (std::uint32_t index = 0; index < rank.streams.size(); ++index) {
        const GpuTrack& stream = rank.streams[index];
        for (std::uint32_t row = 0; row < stream.starts.size(); ++row) {
            progress.throwIfCancelled(row);
            if (stream.launchThreads[row] != place.track
                || (stream.launchTimes[row] != range.start && !range.contains(stream.launchTimes[row]))
                || stream.nodes[row] <= node || stream.nodes[row] >= capture.tree.subtreeEnd(node))
                continue;
            launched.emplace_back(stream.starts[row], EventPlace{true, index, row});
            links.launchedTime += stream.ends[row] - stream.starts[row];
        }
    }
    links.flowCount = launched.size();
    const auto kept = std::span(launched).first(std::min(launched.size(), SliceLinks::kMostFlows));
    std::ranges::partial_sort(launched, launched.begin() + std::ssize(kept), {},
                              [](const auto& entry) { return entry.first; });
    for (const auto& [start, work] : kept) {
        if (const auto launch = rank.launchOf(work))
            links.flows.push_back({{links.slice.rank, *launch}, {links.slice.rank, work}});
    }
}

Nanos selfTimeOf(const Track& thread, std::uint32_t row, const Progress& progress)
{
    Nanos self = 0;
    Nanos now = thread.starts[row];
    for (std::size_t next = row + 1; next < thread.starts.size() && thread.starts[next] < thread.ends[row]; ++next) {
        progress.throwIfCancelled(next);
        self += std::max<Nanos>(thread.starts[next] - now, 0);
        now = std::max(now, thread.ends[next]);
    }
    return self + std::max<Nanos>(thread.ends[row] - now, 0);
}

/// A slice is part of a collective if it is its work, or one of its layers on the thread that called it.
std::optional<CallId> callAt(const Timeline& timeline, const SliceLinks& links)
{
    const SliceId slice = links.slice;
    const Rank& rank = timeline.capture().ranks[slice.rank];
    const bool isLayer = collectiveWordOf(timeline.frameOf(slice)).has_value();
    const bool isLaunch =
        timeline.frameOf(slice).kind == FrameKind::Runtime && links.flowCount == 1 && !links.flows.empty();
    const TimeRange range = ownRangeOf(rank, slice.place);
    std::optional<CallId> enclosing;
    for (std::uint32_t index = 0; index < rank.collectives.calls.size(); ++index) {
        const Collective& call = rank.collectives.calls[index];
        if (call.work == (isLaunch ? links.flows[0].work.place : slice.place))
            return CallId{slice.rank, index};
        if (!enclosing && isLayer && !slice.place.onGpu && call.call && call.call->track == slice.place.track
            && (call.call == slice.place || lengthOf(overlapOf(range, ownRangeOf(rank, *call.call))) > 0))
            enclosing = CallId{slice.rank, index};
    }
    return enclosing;
}

void describeCollective(const Timeline& timeline, const SliceLinks& links, std::vector<Argument>& facts)
{
    const Capture& capture = timeline.capture();
    std::string what = describeCall(capture, *links.call);
    if (const std::string group = groupOf(capture, *links.call).label(); !group.empty())
        what += " in group " + group;
    facts.push_back({"Collective", what});
    const Matching& matching = timeline.job()->matching;
    if (const auto wait = matching.waitOf(capture, *links.call))
        facts.push_back({"Wait",
                         fmt::format("{}, then {} of transfer", formatTime(*wait),
                                     formatWeight(*matching.matchOf(*links.call)->transfer, Unit::Time))});
    if (const auto exposed = timeline.job()->exposedOf(*links.call);
        exposed && capture.ranks[links.slice.rank].format.holdsAllWork)
        facts.push_back({"Exposed", formatTime(*exposed)});
    if (!links.peers.empty())
        facts.push_back({"Matched", "on " + formatCount(links.peers.size(), "other rank")});
}

} // namespace

std::optional<SliceId> findSlice(const Capture& capture, const WrittenSlice& written)
{
    const std::optional<std::size_t> rank = capture.ranks.size() == 1 ? 0 : rankIndex(capture, written.rank);
    if (!rank)
        return std::nullopt;
    const Rank& events = capture.ranks[*rank];
    for (const bool onGpu : {false, true}) {
        const std::size_t tracks = onGpu ? events.streams.size() : events.threads.size();
        for (EventPlace place{onGpu}; place.track < tracks; ++place.track) {
            const Track& track = events.trackOf(place);
            if (track.label != written.track)
                continue;
            const auto startsThen = std::ranges::equal_range(track.starts, written.times.start);
            for (auto start = startsThen.begin(); start != startsThen.end(); ++start) {
                place.row = start - track.starts.begin();
                const Frame frame = capture.frames[capture.tree.frame(track.nodes[place.row])];
                if (track.ends[place.row] == written.times.end && frame.name == written.name)
                    return SliceId{static_cast<std::uint32_t>(*rank), place};
            }
        }
    }
    return std::nullopt;
}

std::optional<SliceId> sliceOfCall(const Capture& capture, CallId call)
{
    const Collective& row = callOf(capture, call);
    const std::optional<EventPlace> place = row.work ? row.work : row.call;
    return place ? std::optional(SliceId{call.rank, *place}) : std::nullopt;
}

SliceLinks linksOf(const Timeline& timeline, SliceId slice, const Progress& progress)
{
    const Capture& capture = timeline.capture();
    SliceLinks links{slice};
    if (!slice.place.onGpu) {
        links.self = selfTimeOf(timeline.trackOf(slice), slice.place.row, progress);
        addFlowsFrom(capture, links, progress);
    } else if (const auto launch = capture.ranks[slice.rank].launchOf(slice.place)) {
        links.flows.push_back({{slice.rank, *launch}, slice});
        links.flowCount = 1;
    }
    links.call = callAt(timeline, links);
    if (const Match* match = links.call ? timeline.job()->matching.matchOf(*links.call) : nullptr) {
        for (const CallId other : match->calls) {
            if (const auto peer = sliceOfCall(capture, other); peer && other.rank != slice.rank)
                links.peers.push_back(*peer);
        }
    }
    return links;
}

std::optional<SliceId> callerOf(const Timeline& timeline, SliceId slice, std::size_t levels)
{
    const Capture& capture = timeline.capture();
    NodeId wanted = timeline.nodeOf(slice);
    for (std::size_t level = 0; level < levels; ++level)
        wanted = capture.tree.parent(wanted);
    const auto place = slice.place.onGpu && levels > 0 ? capture.ranks[slice.rank].launchOf(slice.place) : slice.place;
    std::optional<SliceId> caller = place ? std::optional(SliceId{slice.rank, *place}) : std::nullopt;
    while (caller && timeline.nodeOf(*caller) != wanted)
        caller = neighbourOf(timeline, *caller, SliceStep::Parent);
    return caller;
}

std::optional<SliceId> neighbourOf(const Timeline& timeline, SliceId slice, SliceStep step)
{
    const TrackIndex& index = timeline.indexOf(slice);
    const Track& track = timeline.trackOf(slice);
    const std::uint32_t row = slice.place.row;
    const std::size_t lane = index.laneOf(row);
    const bool leaves =
        step == SliceStep::Parent ? lane == 0 : step == SliceStep::Child && lane + 1 == index.laneCount();
    if (leaves)
        return std::nullopt;
    const std::vector<std::uint32_t>& rows = index.rowsOf(step == SliceStep::Parent      ? lane - 1
                                                              : step == SliceStep::Child ? lane + 1
                                                                                         : lane);
    const bool backwards = step == SliceStep::Previous || step == SliceStep::Parent;
    const auto next = backwards ? std::ranges::lower_bound(rows, row) : std::ranges::upper_bound(rows, row);
    if (next == (backwards ? rows.begin() : rows.end()))
        return std::nullopt;
    slice.place.row = backwards ? next[-1] : *next;
    const bool isOutside = step == SliceStep::Child && track.starts[slice.place.row] >= track.ends[row];
    return isOutside ? std::nullopt : std::optional(slice);
}

std::vector<Argument> describeSlice(const Timeline& timeline, const SliceLinks& links)
{
    const SliceId slice = links.slice;
    const Rank& rank = timeline.capture().ranks[slice.rank];
    const TimeRange range = timeline.rangeOf(slice);

    std::string where = rank.label() + ", " + timeline.trackAt(slice).title.text();
    const Nanos called = slice.place.onGpu ? rank.streams[slice.place.track].launchTimes[slice.place.row]
                                           : ownRangeOf(rank, slice.place).start;
    if (const auto step = rank.stepAt(called))
        where += fmt::format(", step {}", *step);
    std::vector<Argument> facts{
        {"Where", where}, {"Start", formatInstant(range.start, 1)}, {"Duration", formatInstant(lengthOf(range), 1)}};
    if (!slice.place.onGpu && links.self != lengthOf(range))
        facts.back().value += ", self " + formatTime(links.self);
    if (slice.place.onGpu) {
        const Nanos latency = ownRangeOf(rank, slice.place).start - called;
        facts.push_back({"Launch latency",
                         links.flows.empty() ? "not recorded"
                             : latency < 0   ? "unknown: the clocks put the launch " + formatTime(-latency) + " later"
                                             : formatTime(latency)});
    } else if (links.flowCount > 0) {
        facts.push_back(
            {"Launches", formatCount(links.flowCount, "GPU event") + ", " + formatTime(links.launchedTime)});
    }
    if (links.call)
        describeCollective(timeline, links, facts);
    return facts;
}

} // namespace ringfire
