#include "core/analysis/metrics/sparse_weights.h"

#include "core/analysis/metrics/self_time.h"

#include <algorithm>
#include <utility>

namespace ringfire {

SparseWeights::SparseWeights(const CallTree& tree)
    : m_weights(tree.size())
    , m_isTouched(tree.size())
{
}

void SparseWeights::addSelfTime(const Track& track, std::span<const TimeRange> ranges, const Progress& progress)
{
    accumulateSelfTime(track, ranges, progress, m_weights);
    touch(track);
}

void SparseWeights::addRank(const Rank& rank, Metric metric, const Filter& filter, const Progress& progress)
{
    weighRank(rank, metric, filter, progress, m_weights);
    if (rank.digest) {
        for (const NodeId node : rank.digest->storedNodes)
            touch(node);
    }
    touch(kRootNode);
    touch(rank.noCpuWork);
    for (const Track& thread : rank.threads)
        touch(thread);
    for (const Track& stream : rank.streams)
        touch(stream);
    for (const Sample& sample : rank.samples)
        touch(sample.node);
    for (const Site& site : rank.memory.sites)
        touch(site.node);
}

void SparseWeights::touch(const Track& track)
{
    for (const NodeId node : track.nodes)
        touch(node);
}

std::vector<Sample> SparseWeights::take()
{
    std::vector<Sample> samples;
    for (const NodeId node : m_touched) {
        m_isTouched[toIndex(node)] = false;
        if (const Weight weight = std::exchange(m_weights[toIndex(node)], 0); weight != 0)
            samples.push_back({node, weight});
    }
    m_touched.clear();
    std::ranges::sort(samples, {}, &Sample::node);
    return samples;
}

} // namespace ringfire
