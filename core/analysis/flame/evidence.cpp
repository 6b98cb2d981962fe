#include "core/analysis/flame/evidence.h"

#include "core/model/flight.h"
#include "core/model/frame_text.h"

namespace ringfire {

WrittenStack writeFrames(const std::vector<FrameId>& stack, const FrameTable& frames)
{
    WrittenStack written;
    written.reserve(stack.size());
    for (const FrameId frame : stack)
        written.push_back(writeFrame(frames[frame]));
    return written;
}

std::optional<int> rankNumber(const Capture& capture, std::optional<std::size_t> rank)
{
    if (!rank || capture.ranks.size() == 1)
        return std::nullopt;
    return capture.ranks[*rank].number.value_or(-1 - static_cast<int>(*rank));
}

void writeTimes(const Capture& capture, const TimeSelection& times, ViewState& view)
{
    view.range = times.range;
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank)
        view.rangeShifts[rankNumber(capture, rank).value_or(0)] = times.shifts[rank];
}

ViewState flameEvidence(const Capture& capture, Metric metric, std::optional<std::size_t> rank,
                        std::optional<NodeId> node)
{
    return flameEvidence(capture, metric, Filter{.rank = rank}, node);
}

ViewState flameEvidence(const Capture& capture, Metric metric, const Filter& filter, std::optional<NodeId> node)
{
    ViewState view{.tab = Tab::Flame,
                   .metric = std::string(infoOf(metric).name),
                   .rank = rankNumber(capture, filter.rank),
                   .device = filter.device,
                   .step = filter.step,
                   .track = filter.track,
                   .moment = filter.moment};
    if (filter.times)
        writeTimes(capture, *filter.times, view);
    if (node)
        view.selection = writeFrames(capture.tree.stack(*node), capture.frames);
    return view;
}

ViewState callEvidence(const Capture& capture, CallId call, const Filter& filter)
{
    const Collective& row = callOf(capture, call);
    if (isFromDump(row))
        return flameEvidence(capture, Metric::Samples, filter.rank, row.node);
    if (row.work && row.work->onGpu)
        return flameEvidence(capture, Metric::GpuTime, filter, row.node);
    // The stack of Gloo's worker says nothing of where the call came from.
    const WholeRank rank(capture.ranks[call.rank], Progress());
    const NodeId node = row.call ? rank->trackOf(*row.call).nodes[row.call->row] : row.node;
    return flameEvidence(capture, Metric::CpuTime, filter, node);
}

ViewState sliceEvidence(const Capture& capture, std::size_t rank, EventPlace place)
{
    const WholeRank whole(capture.ranks[rank], Progress());
    const Track& track = whole->trackOf(place);
    const Frame frame = capture.frames[capture.tree.frame(track.nodes[place.row])];
    const TimeRange times{track.starts[place.row], track.ends[place.row]};
    return {.tab = Tab::Timeline,
            .slice = WrittenSlice{rankNumber(capture, rank), track.label, std::string(frame.name), times}};
}

} // namespace ringfire
