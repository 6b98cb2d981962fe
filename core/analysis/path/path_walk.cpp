#include "core/analysis/path/path_walk.h"

#include "core/base/time_range.h"

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

constexpr std::string_view kUntracedLabel = "[untraced]";

/// The work whose start a transfer waited for last.
const Point& lastRankIn(const GraphReplay& replay, const Dependency& transfer)
{
    PointId point = transfer.from;
    while (point != kOriginPoint && replay.graph()[point].kind == Point::Kind::Join)
        point = replay.decidingDependency(point).from;
    return replay.graph()[replay.graph()[point].kind == Point::Kind::WorkStart ? point : transfer.to];
}

PathStretch stretchOf(const GraphReplay& replay, const Dependency& dependency)
{
    using Kind = Dependency::Kind;
    const DependencyGraph& graph = replay.graph();
    const Point* owner = &graph[dependency.to];
    TimeRange recorded{owner->time - dependency.weight, owner->time};
    if (dependency.kind == Kind::Handoff || dependency.kind == Kind::Transfer) {
        owner = dependency.kind == Kind::Handoff ? &graph[dependency.from] : &lastRankIn(replay, dependency);
        if (owner->kind != Point::Kind::WorkEnd)
            recorded = {owner->time, owner->time + dependency.weight};
    }
    PathStretch stretch{.kind = dependency.kind,
                        .onThread = owner->kind == Point::Kind::OnThread,
                        .inferred = dependency.inferred,
                        .rank = owner->rank,
                        .place = owner->place(),
                        .recorded = recorded};
    if (stretch.onThread) {
        stretch.part = PathPart::Cpu;
    } else if (dependency.kind == Kind::Transfer) {
        stretch.part = PathPart::Communication;
    } else if (dependency.kind == Kind::Work) {
        const bool copies = graph.capture->ranks[owner->rank].streams[owner->track].works[owner->row] == GpuWork::Copy;
        stretch.part = copies ? PathPart::GpuMemory : PathPart::GpuCompute;
    } else {
        const bool isWork = dependency.kind == Kind::UnrecordedWork || dependency.kind == Kind::EarlierWork;
        stretch.part = isWork ? PathPart::GpuCompute : PathPart::Launch;
    }
    return stretch;
}

std::string_view labelOfStretch(const PathStretch& stretch)
{
    if (stretch.kind == Dependency::Kind::UnrecordedWork)
        return "[unrecorded work of a CUDA graph]";
    if (stretch.kind == Dependency::Kind::EarlierWork)
        return "[GPU work from before the recording]";
    return stretch.part == PathPart::Launch ? "[launch]" : "";
}

} // namespace

std::vector<PathStretch> walkPath(const GraphReplay& replay, PointId finish, Nanos start)
{
    std::vector<PathStretch> path;
    for (PointId point = finish; point != kOriginPoint && replay.timeOf(point) > start;) {
        const Dependency& dependency = replay.decidingDependency(point);
        const Nanos from = replay.timeOf(dependency.from);
        const Nanos time = replay.timeOf(point) - std::max(from, start);
        point = dependency.from;
        if (time == 0) {
            if (dependency.inferred && !path.empty())
                path.back().inferred = true;
            continue;
        }
        PathStretch& stretch = path.emplace_back(stretchOf(replay, dependency));
        stretch.time = time;
        stretch.cut = std::max<Nanos>(0, start - from);
        // A hand-off's time is on the thread that it leaves.
        if (dependency.kind == Dependency::Kind::Handoff && path.size() > 1)
            std::swap(stretch.inferred, path[path.size() - 2].inferred);
    }
    std::ranges::reverse(path);
    return path;
}

PathBound boundOf(const std::vector<PathStretch>& path)
{
    PathBound bound{};
    for (const PathStretch& stretch : path)
        bound[toIndex(stretch.part)] += stretch.time;
    return bound;
}

void forEachShare(const GraphReplay& replay, const PathStretch& stretch,
                  const std::function<void(const PathShare&)>& visit)
{
    if (!stretch.onThread) {
        const TimeRange kept{std::min(stretch.recorded.start + stretch.cut, stretch.recorded.end),
                             stretch.recorded.end};
        visit({stretch.place, labelOfStretch(stretch), kept, stretch.time});
        return;
    }
    const DependencyGraph& graph = replay.graph();
    const Track& track = graph.capture->ranks[stretch.rank].threads[stretch.place.track];
    const Nanos whole = stretch.cut + stretch.time;
    const bool isScaled = stretch.kind == Dependency::Kind::ThreadWork;
    const double launching = replay.launchingFactorOf(stretch.rank, lengthOf(stretch.recorded));
    double sum = 0;
    Nanos reached = stretch.cut;
    const auto visitPiece = [&](const ThreadPiece& piece) {
        const NodeId node = piece.row ? track.nodes[*piece.row] : kRootNode;
        const double factor = isScaled ? launching * replay.factorOf(stretch.rank, node) : 1;
        sum += factor * static_cast<double>(lengthOf(piece.range));
        const bool isLast = piece.range.end == stretch.recorded.end;
        const Nanos until = isLast ? whole : std::min<Nanos>(whole, std::llround(sum));
        if (until <= reached)
            return;
        const Nanos time = until - std::exchange(reached, until);
        const TimeRange kept{std::max(piece.range.start, piece.range.end - time), piece.range.end};
        if (piece.row)
            visit({EventPlace{false, stretch.place.track, *piece.row}, {}, kept, time});
        else
            visit({std::nullopt, kUntracedLabel, kept, time});
    };
    graph.threadOf(stretch.rank, stretch.place.track)->index.forEachPiece(stretch.recorded, visitPiece);
}

std::vector<PathFrame> framesOnPath(const GraphReplay& replay, const std::vector<PathStretch>& path)
{
    const Capture& capture = *replay.graph().capture;
    std::map<std::tuple<std::uint32_t, std::string_view, NodeId, PathPart>, Nanos> stacks;
    for (const PathStretch& stretch : path) {
        forEachShare(replay, stretch, [&](const PathShare& share) {
            const bool isOwn = share.event && share.label.empty();
            const NodeId node =
                isOwn ? capture.ranks[stretch.rank].trackOf(*share.event).nodes[share.event->row] : kRootNode;
            stacks[{stretch.rank, share.label, node, stretch.part}] += share.time;
        });
    }
    std::map<std::tuple<std::uint32_t, std::string_view, FrameId>, std::pair<PathFrame, Nanos>> sums;
    for (const auto& [key, time] : stacks) {
        const auto [rank, label, node, part] = key;
        const FrameId frame = capture.tree.frame(node);
        auto& [sum, heaviest] = sums[{rank, label, frame}];
        if (time > heaviest) {
            sum = {rank, label.empty() ? std::optional(frame) : std::nullopt, label, part, sum.time, node};
            heaviest = time;
        }
        sum.time += time;
    }
    std::vector<PathFrame> frames;
    frames.reserve(sums.size());
    for (const auto& [key, sum] : sums)
        frames.push_back(sum.first);
    std::ranges::stable_sort(frames, std::greater(), &PathFrame::time);
    return frames;
}

} // namespace ringfire
