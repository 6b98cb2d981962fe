#include "core/analysis/path/job_path.h"
#include "tests/support/support.h"

using namespace ringfire;
using namespace ringfire::test;

/// Recordings from a GPU whose right answers were recorded too.
class RealGpuTest : public QObject {
    Q_OBJECT

    struct WaitCount {
        int all = 0;
        int confirmed = 0;
    };

    static std::shared_ptr<const Capture> withoutRecordedWaits(const Capture& capture)
    {
        const Scratch files;
        for (const Rank& rank : capture.ranks) {
            Json trace = runShell(files.path(), fmt::format("zcat '{}'", rank.file)).json();
            std::erase_if(trace["traceEvents"].get_ref<Json::array_t&>(),
                          [](const Json& event) { return event.value("cat", "") == "cuda_sync"; });
            files.write(Path(rank.file).stem().string(), trace.dump());
        }
        return load(files.path());
    }

    static bool waitsForGpuWork(const DependencyGraph& graph, const Dependency& dependency)
    {
        const Point& from = graph[dependency.from];
        const Point& to = graph[dependency.to];
        const bool crossesStreams = to.kind == Point::Kind::WorkStart && to.track != from.track;
        return from.kind == Point::Kind::WorkEnd && (crossesStreams || dependency.kind == Dependency::Kind::GpuWait);
    }

    /// The same point in another graph of the same events. On a thread it is the last one that is no later.
    static PointId counterpartOf(const Point& point, const DependencyGraph& graph)
    {
        if (point.kind == Point::Kind::WorkStart)
            return graph.startOf(point.rank, point.place());
        if (point.kind == Point::Kind::WorkEnd)
            return graph.endOf(point.rank, point.place());
        const std::vector<PointId>& points = graph.threadOf(point.rank, point.track)->points;
        return std::ranges::upper_bound(points, point.time, {}, [&](PointId id) { return graph[id].time; })[-1];
    }

    static bool leadsTo(const DependencyGraph& graph, PointId from, PointId to)
    {
        std::vector<bool> reached(graph.points.size());
        reached[toIndex(from)] = true;
        for (const Dependency& dependency : graph.dependencies) {
            if (reached[toIndex(dependency.from)])
                reached[toIndex(dependency.to)] = true;
        }
        return reached[toIndex(to)];
    }

    /// The waits of streams and threads for GPU work in one graph, and those of them that the other one implies.
    static WaitCount waitsConfirmed(const DependencyGraph& graph, const DependencyGraph& other)
    {
        WaitCount count;
        for (const Dependency& dependency : graph.dependencies) {
            if (!waitsForGpuWork(graph, dependency))
                continue;
            ++count.all;
            count.confirmed += leadsTo(other, counterpartOf(graph[dependency.from], other),
                                       counterpartOf(graph[dependency.to], other));
        }
        return count;
    }

    static std::string compareWaits(const std::shared_ptr<const Capture>& capture)
    {
        const auto recorded = findJobPath(capture, Progress());
        const auto inferred = findJobPath(withoutRecordedWaits(*capture), Progress());
        const WaitCount guesses = waitsConfirmed(inferred->graph(), recorded->graph());
        const WaitCount facts = waitsConfirmed(recorded->graph(), inferred->graph());
        return fmt::format("{} of {} inferred waits are confirmed, and {} of {} recorded ones are found",
                           guesses.confirmed, guesses.all, facts.confirmed, facts.all);
    }

private slots:
    void everyRecordedWaitIsAlsoInferred()
    {
        REQUIRE_CORPUS();
        QCOMPARE(compareWaits(load(corpusPath("public/kineto/cuda_sync_multi_stream.json.gz"))),
                 "4 of 5 inferred waits are confirmed, and 4 of 4 recorded ones are found"s);
    }
};

RINGFIRE_TEST(RealGpuTest);
#include "real_gpu_test.moc"
