#include "core/analysis/job/rank_totals.h"

#include "core/analysis/metrics/sparse_weights.h"

namespace ringfire {

std::vector<Totals> totalsByRank(const Scene& scene, const Progress& progress)
{
    const Capture& capture = scene.capture();
    if (capture.ranks.size() == 1)
        return {*scene.totals};
    std::vector<Totals> totals;
    Filter filter = scene.request.filter;
    const Metric metric = scene.request.metric;
    SparseWeights weights(capture.tree);
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        filter.rank = rank;
        if (infoOf(metric).accumulate && (!capture.ranks[rank].digest || capture.ranks[rank].hasStoredEvents())) {
            weights.addRank(capture.ranks[rank], metric, filter, progress);
            totals.push_back(sumDomains(weights.take(), *scene.verdicts));
        } else {
            totals.push_back(sumTotals(capture.tree, scene.weightsFor(filter, progress), *scene.verdicts));
        }
    }
    return totals;
}

std::vector<RankBreakdown> breakdownsByRank(const JobAnalysis& job, const Filter& filter, const Progress& progress)
{
    if (!filter.times)
        return job.breakdowns;
    std::vector<RankBreakdown> breakdowns;
    breakdowns.reserve(job.breakdowns.size());
    for (std::size_t rank = 0; rank < job.breakdowns.size(); ++rank)
        breakdowns.push_back(
            breakDown(*job.capture, *WholeRank(job.capture->ranks[rank], progress), progress, {filter.timesOn(rank)}));
    return breakdowns;
}

} // namespace ringfire
