#include "core/analysis/slice_search.h"

#include "core/base/text.h"
#include "core/model/frame_text.h"

namespace ringfire {
namespace {

/// Calls `visit` with each slice whose node is marked, and its track.
template <typename Visit>
void forMarkedSlices(const Capture& capture, const std::vector<std::uint8_t>& marks, const Progress& progress,
                     Visit visit)
{
    for (std::uint32_t index = 0; index < capture.ranks.size(); ++index) {
        const Rank& rank = capture.ranks[index];
        for (const bool onGpu : {true, false}) {
            for (std::uint32_t number = 0; number < (onGpu ? rank.streams.size() : rank.threads.size()); ++number) {
                const Track& track = rank.trackOf({onGpu, number});
                for (std::uint32_t row = 0; row < track.nodes.size(); ++row) {
                    progress.throwIfCancelled(row);
                    if (marks[toIndex(track.nodes[row])] != 0)
                        visit(SliceId{index, {onGpu, number, row}}, track);
                }
            }
        }
    }
}

template <typename IsMarked>
std::vector<std::uint8_t> markNodes(const CallTree& tree, IsMarked isMarked)
{
    std::vector<std::uint8_t> marks(tree.size());
    for (std::size_t node = 1; node < marks.size(); ++node)
        marks[node] = isMarked(tree.frame(toId<NodeId>(node))) ? 1 : 0;
    return marks;
}

bool slicePasses(const Rank& rank, SliceId slice, const Filter& filter)
{
    const EventPlace place = slice.place;
    const Track& track = rank.trackOf(place);
    const GpuTrack* stream = place.onGpu ? &rank.streams[place.track] : nullptr;
    const TimeRange times = filter.timesOn(slice.rank);
    const bool threadPasses = stream && stream->launchThreads[place.row] != GpuTrack::kNoThread
        && rank.threads[stream->launchThreads[place.row]].label == filter.track;
    return filter.rank.value_or(slice.rank) == slice.rank && track.starts[place.row] < times.end
        && track.ends[place.row] > times.start && (!filter.track || track.label == filter.track || threadPasses)
        && (!filter.step
            || rank.stepAt(stream ? stream->launchTimes[place.row] : track.starts[place.row]) == filter.step);
}

/// A caller of what passes the filter need not pass it itself, so the longest of all is the second choice.
std::optional<SliceId> longestMarked(const Scene& scene, const std::vector<std::uint8_t>& marks,
                                     const Progress& progress)
{
    const Capture& capture = *scene.request.capture;
    std::optional<SliceId> longest;
    std::pair<bool, Nanos> best(false, -1);
    forMarkedSlices(capture, marks, progress, [&](SliceId slice, const Track& track) {
        const Nanos length = track.ends[slice.place.row] - track.starts[slice.place.row];
        if (best.first && length <= best.second)
            return;
        if (const std::pair score(slicePasses(capture.ranks[slice.rank], slice, scene.request.filter), length);
            score > best) {
            best = score;
            longest = slice;
        }
    });
    return longest;
}

/// The node of the recorded tree that a stack of the shown one stands for.
NodeId recordedNodeOf(const Scene& scene, const std::vector<FrameId>& stack)
{
    const CallTree& tree = scene.request.capture->tree;
    NodeId node = kRootNode;
    for (const FrameId frame : stack) {
        for (const NodeId child : tree.children(node)) {
            if (tree.frame(child) == frame)
                node = child;
        }
    }
    return node;
}

} // namespace

SliceSearch::SliceSearch(std::shared_ptr<const Timeline> timeline, std::string text, const Progress& progress)
    : m_timeline(std::move(timeline))
    , m_text(std::move(text))
{
    const Capture& capture = m_timeline->capture();
    const std::string wanted = lowerCase(m_text);
    std::vector<bool> frames(capture.frames.size());
    for (std::size_t frame = 1; frame < frames.size(); ++frame) {
        progress.throwIfCancelled(frame);
        frames[frame] = frameHolds(capture.frames[toId<FrameId>(frame)], wanted);
    }
    m_nodes = markNodes(capture.tree, [&](FrameId frame) -> bool { return frames[toIndex(frame)]; });
    forMarkedSlices(capture, m_nodes, progress, [&](SliceId, const Track&) { ++m_count; });
}

std::optional<SliceSearch::Hit> SliceSearch::step(std::optional<SliceId> from, Nanos time, bool forwards,
                                                  const Progress& progress) const
{
    using Order = std::tuple<Nanos, std::int64_t, std::uint32_t, std::uint32_t>;
    const auto orderOf = [&](SliceId slice) {
        return Order(m_timeline->rangeOf(slice).start, slice.rank, m_timeline->trackNumber(slice), slice.place.row);
    };
    const auto isSooner = [&](const Order& a, const Order& b) { return forwards ? a < b : b < a; };
    const Order here = from ? orderOf(*from) : Order(time, -1, 0, 0);
    // One that lies behind comes after all that lie ahead.
    std::optional<SliceId> found;
    Order foundOrder;
    bool foundAhead = false;
    std::size_t behind = 0;
    forMarkedSlices(m_timeline->capture(), m_nodes, progress, [&](SliceId slice, const Track&) {
        const Order order = orderOf(slice);
        const bool ahead = isSooner(here, order);
        behind += ahead ? 0 : 1;
        if (!found || (ahead == foundAhead ? isSooner(order, foundOrder) : ahead))
            std::tie(found, foundOrder, foundAhead) = std::tuple(slice, order, ahead);
    });
    if (!found)
        return std::nullopt;
    const std::size_t passed = foundAhead ? behind : 0;
    return Hit{*found, forwards ? passed + 1 : m_count - passed};
}

std::optional<SliceId> longestSliceOf(const Scene& scene, FrameId frame, const Progress& progress)
{
    return longestMarked(scene, markNodes(scene.request.capture->tree, [&](FrameId own) { return own == frame; }),
                         progress);
}

std::optional<SliceId> longestSliceOf(const Scene& scene, NodeId box, const Progress& progress)
{
    const Flame& flame = *scene.flame;
    const Capture& shown = scene.capture();
    std::vector<std::uint8_t> marks(scene.request.capture->tree.size());
    std::vector<bool> seen(shown.tree.size());
    for (std::size_t index = flame.firstStack(box); index < flame.endStack(box); ++index) {
        progress.throwIfCancelled(index);
        for (NodeId node = flame.stackNode(index); !seen[toIndex(node)]; node = shown.tree.parent(node)) {
            seen[toIndex(node)] = true;
            if (shown.tree.frame(node) != flame.tree().frame(box))
                continue;
            // A frame that calls itself has a box for each time.
            const std::vector<FrameId> stack = shown.tree.stack(node);
            if (flame.options().direction == Direction::BottomUp || stack.empty()
                || flame.boxOf(stack, stack.size() - 1, shown.frames) == box)
                marks[toIndex(scene.shown == scene.request.capture ? node : recordedNodeOf(scene, stack))] = 1;
        }
    }
    return longestMarked(scene, marks, progress);
}

} // namespace ringfire
