#include "core/analysis/path/graph_builder.h"

#include "core/base/sort.h"

#include <algorithm>

namespace ringfire {
namespace {

/// By rising end.
std::vector<ThreadWait> mergeWaitsEndingTogether(std::vector<ThreadWait> waits)
{
    std::ranges::stable_sort(waits, {}, [](const ThreadWait& wait) { return wait.range.end; });
    std::vector<ThreadWait> merged;
    for (ThreadWait& wait : waits) {
        if (merged.empty() || merged.back().range.end != wait.range.end) {
            merged.push_back(std::move(wait));
            continue;
        }
        ThreadWait& both = merged.back();
        both.range.start = std::min(both.range.start, wait.range.start);
        both.awaited.insert(both.awaited.end(), wait.awaited.begin(), wait.awaited.end());
    }
    return merged;
}

/// When the last thing that it waited for was done.
Nanos releaseTimeOf(const ThreadWait& wait)
{
    Nanos release = wait.range.start;
    for (const Awaited& awaited : wait.awaited)
        release = std::max(release, awaited.time);
    return std::min(release, wait.range.end);
}

} // namespace

GraphBuilder::GraphBuilder(std::shared_ptr<const Capture> loaded, const Matching& matches, const Progress& watcher)
    : graph{std::move(loaded)}
    , capture(*graph.capture)
    , matching(matches)
    , progress(watcher)
    , m_roles(callRolesOf(capture))
{
    std::size_t works = 0;
    for (std::uint32_t index = 0; index < capture.ranks.size(); ++index) {
        const auto noteStart = [&](const Track& track) {
            if (!track.starts.empty())
                m_origin = std::min(m_origin, aligned(index, track.starts.front()));
        };
        std::ranges::for_each(capture.ranks[index].threads, noteStart);
        for (const GpuTrack& stream : capture.ranks[index].streams) {
            noteStart(stream);
            works += stream.starts.size();
        }
    }
    // A work has a launch, a start and an end. Growing these would need twice their size for a moment.
    graph.points.reserve(3 * works + works / 2);
    graph.dependencies.reserve(5 * works);
    graph.firstOfStream.resize(capture.ranks.size());
    addJoin();
}

Nanos GraphBuilder::aligned(std::uint32_t rank, Nanos time) const
{
    return matching.clocks.aligned(capture, rank, time);
}

PointId GraphBuilder::add(const Point& point)
{
    progress.throwIfCancelled(graph.points.size());
    graph.points.push_back(point);
    return toId<PointId>(graph.points.size() - 1);
}

void GraphBuilder::pin(PointId point)
{
    if (graph[point].kind == Point::Kind::Join) {
        link({kOriginPoint, point});
        return;
    }
    const auto kind = graph[point].onGpu ? Dependency::Kind::EarlierWork : Dependency::Kind::WaitTail;
    link({kOriginPoint, point, std::max<Nanos>(0, alignedTimeOf(point) - m_origin), 0, kind});
}

void GraphBuilder::addThread(std::uint32_t rank, std::uint32_t track)
{
    const Track& thread = capture.ranks[rank].threads[track];
    graph.threads.push_back({rank, track, ThreadIndex(thread, progress)});
    m_waits.emplace_back();
    pointOn(graph.threads.back(), thread.starts.front());
}

PointId GraphBuilder::pointOn(const GraphThread& thread, Nanos time)
{
    const PointId point = add({time, thread.rank, thread.track, 0, Point::Kind::OnThread});
    graph.threads[&thread - graph.threads.data()].points.push_back(point);
    return point;
}

void GraphBuilder::addWait(const GraphThread& thread, ThreadWait wait)
{
    m_waits[&thread - graph.threads.data()].push_back(std::move(wait));
}

void GraphBuilder::linkThreads()
{
    for (std::size_t index = 0; index < graph.threads.size(); ++index)
        linkThread(graph.threads[index], mergeWaitsEndingTogether(std::move(m_waits[index])));
}

void GraphBuilder::linkThread(GraphThread& thread, const std::vector<ThreadWait>& waits)
{
    for (const ThreadWait& wait : waits)
        pointOn(thread, wait.range.start);
    const std::size_t firstWaitEnd = graph.points.size();
    for (const ThreadWait& wait : waits) {
        const PointId end = pointOn(thread, wait.range.end);
        const Nanos tail = std::min(wait.range.end - releaseTimeOf(wait), wait.cost.value_or(INT64_MAX));
        for (const Awaited& awaited : wait.awaited) {
            link({awaited.point, end, tail, static_cast<std::uint32_t>(toIndex(wait.call)), wait.kind,
                  awaited.inferred});
        }
    }
    // Whatever else happens when a wait ends happens after it.
    const auto key = [&](PointId point) { return std::tuple(graph[point].time, toIndex(point) < firstWaitEnd, point); };
    std::vector<PointId>& points = thread.points;
    sortRuns(points, [&](PointId a, PointId b) { return key(a) < key(b); }, progress);

    const std::size_t firstLink = graph.dependencies.size();
    for (std::size_t i = 1; i < points.size(); ++i) {
        const Nanos time = graph[points[i]].time - graph[points[i - 1]].time;
        link({points[i - 1], points[i], time, 0, Dependency::Kind::ThreadWork});
    }
    for (const ThreadWait& wait : waits) {
        progress.throwIfCancelled();
        const Nanos release = releaseTimeOf(wait);
        const auto timeOf = [&](PointId point) { return graph[point].time; };
        std::size_t i = std::ranges::upper_bound(points, wait.range.start, {}, timeOf) - points.begin();
        for (; i < points.size() && timeOf(points[i - 1]) < wait.range.end; ++i) {
            Dependency& within = graph.dependencies[firstLink + i - 1];
            const bool isLast = timeOf(points[i]) == wait.range.end;
            const Nanos tail = std::max<Nanos>(0, timeOf(points[i]) - release);
            within.kind = Dependency::Kind::WaitTail;
            within.subject =
                wait.kind == Dependency::Kind::GpuWait ? static_cast<std::uint32_t>(toIndex(wait.call)) : 0;
            within.weight = std::min(within.weight, isLast ? wait.cost.value_or(tail) : tail);
        }
    }
}

} // namespace ringfire
