#pragma once

#include "core/analysis/metrics/metrics.h"
#include "core/analysis/path/call_roles.h"
#include "core/analysis/path/dependency_graph.h"

#include <map>

// The stages of buildDependencyGraph(), in their order.

namespace ringfire {

/// The weight of a lag that held nothing up.
constexpr Nanos kShortLag = 1500;
/// How far the recorded times of two tracks may contradict their order.
constexpr Nanos kTimeRounding = 1000;

/// Something that a point waited for.
struct Awaited {
    PointId point{};
    Nanos time = 0; ///< by the clock of the rank that waited
    bool inferred = false;
};

/// A stretch in which a thread did no work of its own.
struct ThreadWait {
    TimeRange range;
    std::vector<Awaited> awaited;
    Dependency::Kind kind = Dependency::Kind::OtherWait;
    NodeId call{};
    std::optional<Nanos> cost; ///< in place of its tail
};

/// A graph that is still growing. Its dependencies are in no order.
class GraphBuilder {
public:
    GraphBuilder(std::shared_ptr<const Capture> loaded, const Matching& matches, const Progress& watcher);

    PointId add(const Point& point);
    PointId addJoin() { return add({}); }
    void link(const Dependency& dependency) { graph.dependencies.push_back(dependency); }
    /// Makes a point keep its recorded time at the least.
    void pin(PointId point);

    /// Threads are added by rising rank and track, before anything else refers to them.
    void addThread(std::uint32_t rank, std::uint32_t track);
    PointId pointOn(const GraphThread& thread, Nanos time);
    /// Waits that end together are one.
    void addWait(const GraphThread& thread, ThreadWait wait);
    /// Orders each thread's points, once it has them all.
    void linkThreads();

    [[nodiscard]] Nanos aligned(std::uint32_t rank, Nanos time) const;
    [[nodiscard]] Nanos alignedTimeOf(PointId point) const { return aligned(graph[point].rank, graph[point].time); }
    [[nodiscard]] CallRole roleOf(NodeId node) const { return m_roles[toIndex(node)]; }

    DependencyGraph graph;
    const Capture& capture;
    const Matching& matching;
    const Progress& progress;
    /// By step, and then by rank and stream.
    std::map<std::optional<std::int64_t>, std::map<std::pair<std::uint32_t, std::uint32_t>, UnexplainedLag>> lags;

private:
    void linkThread(GraphThread& thread, const std::vector<ThreadWait>& waits);

    std::vector<CallRole> m_roles;
    std::vector<std::vector<ThreadWait>> m_waits; ///< by the graph's threads
    Nanos m_origin = INT64_MAX; ///< by the job's clock
};

/// The thread that runs a rank's steps or, without steps, its first that is not autograd's. Null if it has none.
const GraphThread* mainThreadOf(const GraphBuilder& builder, std::uint32_t rank);

/// Picks the threads that matter.
void addThreads(GraphBuilder& builder, std::uint32_t rank);
/// The hand-offs between the main thread and autograd's.
void addAutogradWaits(GraphBuilder& builder, std::uint32_t rank);
/// Launches, the order of streams, their waits for each other, and the threads' waits for them.
void addGpuWork(GraphBuilder& builder, std::uint32_t rank);
/// The transfers of all ranks, Gloo's work, and the threads' waits for that.
void addCommunication(GraphBuilder& builder);
void addSteps(GraphBuilder& builder);
/// Sorts the dependencies, and breaks any cycle.
void orderDependencies(GraphBuilder& builder);

} // namespace ringfire
