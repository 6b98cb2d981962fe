#include "core/analysis/path/graph_replay.h"

#include "core/base/parallel.h"

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

/// About 30 years, so that two of them still fit an integer.
constexpr Nanos kLongestReplay = 1'000'000'000'000'000'000;

Nanos roundedWeight(double time)
{
    return std::llround(std::min(time, static_cast<double>(kLongestReplay)));
}

Nanos scaledWeight(Nanos weight, double factor)
{
    return factor == 1 || weight == 0 ? weight : roundedWeight(static_cast<double>(weight) * factor);
}

} // namespace

GraphReplay::GraphReplay(const DependencyGraph& graph, const Scenario& scenario, const Progress& progress)
    : m_graph(&graph)
    , m_launching(graph.capture->ranks.size(), 1)
    , m_weights(graph.dependencies.size())
    , m_times(graph.points.size())
{
    combineFactors(scenario);
    scaleWorkAndTransfers(scenario);
    parallelFor(graph.threads.size(), usableCores(), [&](std::size_t i) { scaleThread(graph.threads[i], progress); });
    scaleLaunching(scenario);
    skipWaits(scenario);
    run(progress);
}

void GraphReplay::combineFactors(const Scenario& scenario)
{
    // Ranks that the same changes reach share their factors.
    std::map<std::vector<std::size_t>, std::shared_ptr<const std::vector<double>>> combined;
    for (std::uint32_t rank = 0; rank < m_graph->capture->ranks.size(); ++rank) {
        std::vector<std::size_t> reaching;
        for (std::size_t i = 0; i < scenario.stacks.size(); ++i) {
            if (scenario.stacks[i].reaches(rank))
                reaching.push_back(i);
        }
        auto [entry, isNew] = combined.try_emplace(reaching);
        if (isNew && reaching.size() == 1) {
            entry->second = scenario.stacks[reaching[0]].values;
        } else if (isNew && !reaching.empty()) {
            std::vector<double> product(m_graph->capture->tree.size(), 1);
            for (const std::size_t i : reaching)
                std::ranges::transform(product, *scenario.stacks[i].values, product.begin(), std::multiplies());
            entry->second = std::make_shared<const std::vector<double>>(std::move(product));
        }
        m_factors.push_back(entry->second);
    }
}

void GraphReplay::scaleWorkAndTransfers(const Scenario& scenario)
{
    std::vector<double> transfers(m_graph->transfers.size(), 1);
    for (const auto& [index, factor] : scenario.transfers)
        transfers[index] *= factor;
    for (std::size_t i = 0; i < m_weights.size(); ++i) {
        const Dependency& dependency = m_graph->dependencies[i];
        double factor = 1;
        if (dependency.kind == Dependency::Kind::Transfer)
            factor = transfers[dependency.subject];
        else if (dependency.kind == Dependency::Kind::Work && !scenario.stacks.empty())
            factor = factorOf((*m_graph)[dependency.to].rank, toId<NodeId>(dependency.subject));
        m_weights[i] = scaledWeight(dependency.weight, factor);
    }
    // The end of a kernel depends on nothing but its start.
    for (const auto& [end, factor] : scenario.works) {
        Nanos& weight = m_weights[m_graph->firstDependency[toIndex(end)]];
        weight = scaledWeight(weight, factor);
    }
}

void GraphReplay::scaleThread(const GraphThread& thread, const Progress& progress)
{
    if (!m_factors[thread.rank])
        return;
    const std::vector<double>& factors = *m_factors[thread.rank];
    const std::vector<NodeId>& nodes = m_graph->capture->ranks[thread.rank].threads[thread.track].nodes;
    const auto isScaled = [&](NodeId node) { return factors[toIndex(node)] != 1; };
    if (!isScaled(kRootNode) && std::ranges::none_of(nodes, isScaled))
        return;

    const auto timeAt = [&](std::size_t i) { return (*m_graph)[thread.points[i]].time; };
    std::size_t next = 1;
    double sum = 0;
    const auto settle = [&] {
        const PointId point = thread.points[next];
        const std::vector<Dependency>& all = m_graph->dependencies;
        for (std::size_t i = m_graph->firstDependency[toIndex(point)]; i < all.size() && all[i].to == point; ++i) {
            if (all[i].kind == Dependency::Kind::ThreadWork)
                m_weights[i] = roundedWeight(sum);
        }
        sum = 0;
        progress.throwIfCancelled(++next);
    };
    thread.index.forEachPiece({timeAt(0), timeAt(thread.points.size() - 1)}, [&](const ThreadPiece& piece) {
        const double factor = factors[toIndex(piece.row ? nodes[*piece.row] : kRootNode)];
        Nanos now = piece.range.start;
        while (next < thread.points.size() && timeAt(next) <= piece.range.end) {
            sum += factor * static_cast<double>(timeAt(next) - now);
            now = timeAt(next);
            settle();
        }
        sum += factor * static_cast<double>(piece.range.end - now);
    });
}

void GraphReplay::scaleLaunching(const Scenario& scenario)
{
    for (const auto& [rank, factor] : scenario.launching)
        m_launching[rank] *= factor;
    for (std::size_t i = 0; !scenario.launching.empty() && i < m_weights.size(); ++i) {
        const Dependency& dependency = m_graph->dependencies[i];
        if (dependency.kind == Dependency::Kind::ThreadWork)
            m_weights[i] =
                scaledWeight(m_weights[i], launchingFactorOf((*m_graph)[dependency.to].rank, dependency.weight));
    }
}

void GraphReplay::skipWaits(const Scenario& scenario)
{
    for (const Scenario::ByNode<bool>& calls : scenario.skippedWaits) {
        for (std::size_t i = 0; i < m_weights.size(); ++i) {
            const Dependency& dependency = m_graph->dependencies[i];
            const bool isWait = dependency.kind == Dependency::Kind::GpuWait;
            if ((isWait || dependency.kind == Dependency::Kind::WaitTail) && dependency.subject != 0
                && (*calls.values)[dependency.subject] && calls.reaches((*m_graph)[dependency.to].rank))
                m_weights[i] = isWait ? kSkipped : 0;
        }
    }
}

void GraphReplay::run(const Progress& progress)
{
    for (std::size_t i = 0; i < m_weights.size(); ++i) {
        progress.throwIfCancelled(i);
        const Dependency& dependency = m_graph->dependencies[i];
        m_shortens = m_shortens || m_weights[i] < dependency.weight;
        m_lengthens = m_lengthens || m_weights[i] > dependency.weight;
        if (m_weights[i] == kSkipped)
            continue;
        const Nanos time = m_times[toIndex(dependency.from)] + m_weights[i];
        if (time >= kLongestReplay)
            throw Error("these factors make the job last for decades. Give smaller ones");
        m_times[toIndex(dependency.to)] = std::max(m_times[toIndex(dependency.to)], time);
    }
}

const Dependency& GraphReplay::decidingDependency(PointId point) const
{
    const std::vector<Dependency>& all = m_graph->dependencies;
    const std::size_t first = m_graph->firstDependency[toIndex(point)];
    std::optional<std::size_t> deciding;
    for (std::size_t i = first; i < all.size() && all[i].to == point; ++i) {
        const bool decides = m_weights[i] != kSkipped && timeOf(all[i].from) + m_weights[i] == timeOf(point);
        if (decides && (!deciding || (all[*deciding].inferred && !all[i].inferred)))
            deciding = i;
    }
    return all[deciding.value_or(first)];
}

} // namespace ringfire
