#include "core/analysis/path/dependency_graph.h"

#include "core/analysis/path/graph_builder.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

bool callsForWaitRecords(const Rank& rank)
{
    return !rank.streams.empty() && !rank.recordsWaits;
}

std::vector<std::string> warningsOnEvidence(const DependencyGraph& graph, const Matching& matching)
{
    std::vector<std::string> warnings;
    const Capture& capture = *graph.capture;
    if (std::ranges::any_of(capture.ranks, callsForWaitRecords)) {
        warnings.emplace_back("The trace does not record what streams and threads waited for, so that is inferred. To "
                              "record it, pass experimental_config=_ExperimentalConfig(enable_cuda_sync_events=True) "
                              "to the profiler.");
    }
    if (!matching.missingRanks.empty()) {
        warnings.push_back(fmt::format("The capture lacks {}, so the path cannot pass through {}.",
                                       describeRanks(matching.missingRanks),
                                       matching.missingRanks.size() == 1 ? "it" : "them"));
    }
    const auto unmatched = static_cast<std::size_t>(std::ranges::count(graph.transfers, false, &Transfer::isMatched));
    if (unmatched > 0) {
        warnings.push_back(fmt::format("{} could not be matched on another rank. The whole duration counts as "
                                       "transfer, though it includes any wait for other ranks.",
                                       formatCount(unmatched, "collective")));
    }
    return warnings;
}

} // namespace

const GraphThread* DependencyGraph::threadOf(std::uint32_t rank, std::uint32_t track) const
{
    const auto key = [](const GraphThread& thread) { return std::pair(thread.rank, thread.track); };
    const auto found = std::ranges::lower_bound(threads, std::pair(rank, track), {}, key);
    return found != threads.end() && key(*found) == std::pair(rank, track) ? &*found : nullptr;
}

DependencyGraph buildDependencyGraph(std::shared_ptr<const Capture> capture, const Matching& matching,
                                     const Progress& progress)
{
    if (!hasCriticalPath(*capture))
        throw Error(printable(capture->name)
                    + ": a critical path needs a profiler's trace or an Nsight Systems export");
    for (const Rank& rank : capture->ranks) {
        if (rank.digest)
            throw Error(rank.label() + ": its events were not kept, so it has no critical path. Open its trace");
    }
    GraphBuilder builder(std::move(capture), matching, progress);
    for (std::uint32_t rank = 0; rank < builder.capture.ranks.size(); ++rank) {
        addThreads(builder, rank);
        addAutogradWaits(builder, rank);
        addGpuWork(builder, rank);
    }
    addCommunication(builder);
    addSteps(builder);
    builder.linkThreads();
    std::ranges::move(warningsOnEvidence(builder.graph, matching), std::back_inserter(builder.graph.warnings));
    orderDependencies(builder);
    return std::move(builder.graph);
}

} // namespace ringfire
