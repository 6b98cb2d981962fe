#include "core/analysis/steps/graph_coverage.h"

namespace ringfire {
namespace {

/// By frame.
std::vector<bool> framesThatLaunchGraphs(const FrameTable& frames)
{
    std::vector<bool> launches(frames.size());
    for (std::size_t frame = 0; frame < launches.size(); ++frame)
        launches[frame] = launchesGraph(frames[toId<FrameId>(frame)]);
    return launches;
}

std::int64_t countGraphLaunches(const Capture& capture, const Rank& rank, const std::vector<bool>& launches,
                                const Progress& progress)
{
    std::int64_t count = 0;
    for (const Track& thread : rank.threads) {
        progress.throwIfCancelled();
        count += std::ranges::count_if(thread.nodes,
                                       [&](NodeId node) { return launches[toIndex(capture.tree.frame(node))]; });
    }
    return count;
}

} // namespace

KernelTally& KernelTally::operator+=(const KernelTally& other)
{
    count += other.count;
    time += other.time;
    return *this;
}

std::optional<KernelTally> GraphCoverage::matched() const
{
    KernelTally tally = of(GraphOrigin::Annotated);
    if (!hadCapture && tally.count == 0)
        return std::nullopt;
    return tally += of(GraphOrigin::Matched);
}

GraphKernelIndex::Entry GraphKernelIndex::operator[](NodeId node)
{
    const auto [known, added] = m_entries.try_emplace(node);
    const CallTree& tree = m_capture.tree;
    if (!added || m_capture.frames[tree.frame(node)].kind != FrameKind::Kernel)
        return known->second;
    Entry entry{launchesGraph(m_capture.frames[tree.frame(tree.parent(node))])};
    for (NodeId above = tree.parent(node); above != kRootNode && !entry.isGraphKernel; above = tree.parent(above)) {
        const Frame frame = m_capture.frames[tree.frame(above)];
        if (entry.borrowedOperator == kRootFrame && isOperator(frame.kind))
            entry.borrowedOperator = tree.frame(above);
        entry.origin = graphOriginMarkedBy(frame);
        entry.isGraphKernel = entry.origin.has_value();
    }
    if (entry.isGraphKernel)
        known->second = entry;
    return known->second;
}

GraphCoverage graphCoverageOf(const Capture& capture, std::optional<std::size_t> rank, const Progress& progress)
{
    GraphCoverage coverage;
    GraphKernelIndex kernels(capture);
    const std::vector<bool> launches = framesThatLaunchGraphs(capture.frames);
    for (std::size_t index = 0; index < capture.ranks.size(); ++index) {
        if (rank.value_or(index) != index)
            continue;
        const WholeRank whole(capture.ranks[index], progress);
        const Rank& own = *whole;
        coverage.hadCapture = coverage.hadCapture || own.hadGraphCapture;
        coverage.launches += countGraphLaunches(capture, own, launches, progress);
        for (const GpuTrack& stream : own.streams) {
            for (std::size_t row = 0; coverage.launches > 0 && row < stream.nodes.size(); ++row) {
                progress.throwIfCancelled(row);
                const GraphKernelIndex::Entry kernel = kernels[stream.nodes[row]];
                const KernelTally one{1, stream.ends[row] - stream.starts[row]};
                if (kernel.isGraphKernel)
                    coverage.all += one;
                if (kernel.origin)
                    coverage.byOrigin[toIndex(*kernel.origin)] += one;
                if (kernel.isMatched())
                    coverage.byOperator[kernel.borrowedOperator] += one;
            }
        }
    }
    return coverage;
}

} // namespace ringfire
