#include "core/analysis/overview/step_parts.h"

#include "core/analysis/metrics/gpu_breakdown.h"
#include "core/base/parallel.h"

#include <numeric>

namespace ringfire {
namespace {

/// Gives `rest` what the other parts leave of the rank's recorded time.
std::optional<StepParts> asMeanOverSteps(StepParts sums, StepPart rest, const Period& period, std::size_t rank)
{
    for (Nanos& part : sums)
        part /= period.divisor();
    const Nanos counted = lengthOfParts(sums);
    if (counted > period.recorded[rank])
        return std::nullopt;
    sums[toIndex(rest)] += period.recorded[rank] - counted;
    return sums;
}

std::optional<StepParts> partsOnGpu(const JobAnalysis& job, std::size_t rank, const Period& period,
                                    const Progress& progress)
{
    if (job.breakdowns[rank].whole.gpu.total() == 0)
        return std::nullopt;
    const WholeRank whole(job.capture->ranks[rank], progress);
    const GpuBreakdown gpu = breakDown(*job.capture, *whole, progress, period.timesOn(rank)).busiestGpu;
    return asMeanOverSteps({gpu.compute + gpu.overlapped, gpu.exposed(), gpu.copies, 0}, StepPart::Idle, period, rank);
}

std::optional<StepParts> partsOnCpu(const JobAnalysis& job, std::uint32_t rank, const Period& period)
{
    const std::vector<Collective>& calls = job.capture->ranks[rank].collectives.calls;
    // A call's exposed time has no exact place within it, so it cannot be cut to a range.
    if (period.kind == Period::Kind::Range
        || std::ranges::none_of(calls, [](const Collective& call) { return call.work.has_value(); }))
        return std::nullopt;
    Nanos exposed = 0;
    for (CallId id{rank, 0}; id.index < calls.size(); ++id.index) {
        const std::optional<std::int64_t> step = calls[id.index].step;
        if (period.kind == Period::Kind::Recording || (step && std::ranges::binary_search(period.steps, *step)))
            exposed += job.exposedOf(id).value_or(0);
    }
    return asMeanOverSteps({0, exposed, 0, 0}, StepPart::Compute, period, rank);
}

std::vector<std::size_t> ranksWeighed(const Scene& scene, const Period& period)
{
    std::vector<std::size_t> ranks;
    for (std::size_t rank = 0; rank < period.recorded.size(); ++rank) {
        const bool isChosen = scene.request.filter.rank.value_or(rank) == rank;
        if (isChosen && period.recorded[rank] > 0
            && infoOf(scene.request.metric).isRecorded(scene.capture().ranks[rank]))
            ranks.push_back(rank);
    }
    return ranks;
}

Weights weighInPeriod(const Scene& scene, const Period& period, const std::vector<std::size_t>& ranks,
                      const Progress& progress)
{
    const Capture& capture = scene.capture();
    const std::size_t threads = std::clamp<std::size_t>(ranks.size(), 1, usableCores());
    std::vector<Weights> byThread(threads, Weights(capture.tree.size()));
    parallelFor(threads, usableCores(), [&](std::size_t thread) {
        for (std::size_t i = thread; i < ranks.size(); i += threads) {
            const Filter filter{.track = scene.request.filter.track, .ranges = period.timesOn(ranks[i])};
            weighRank(capture.ranks[ranks[i]], scene.request.metric, filter, progress, byThread[thread]);
        }
    });
    for (const Weights& more : std::span(byThread).subspan(1))
        std::ranges::transform(byThread[0], more, byThread[0].begin(), std::plus());
    return std::move(byThread[0]);
}

} // namespace

Nanos lengthOfParts(const StepParts& parts)
{
    return std::accumulate(parts.begin(), parts.end(), Nanos{0});
}

std::optional<StepParts> RankParts::of(std::optional<std::size_t> rank) const
{
    if (rank)
        return ranks[*rank];
    StepParts mean{};
    Nanos count = 0;
    for (const std::optional<StepParts>& parts : ranks) {
        if (!parts)
            continue;
        std::ranges::transform(mean, *parts, mean.begin(), std::plus());
        ++count;
    }
    if (count == 0)
        return std::nullopt;
    for (Nanos& part : mean)
        part /= count;
    return mean;
}

RankParts partsByRank(const JobAnalysis& job, const Period& period, const Progress& progress)
{
    RankParts parts{.onGpus = job.pacingRank.has_value()};
    parts.ranks.resize(job.capture->ranks.size());
    parallelFor(parts.ranks.size(), usableCores(), [&](std::size_t rank) {
        if (!job.capture->ranks[rank].format.holdsAllWork || period.recorded[rank] == 0)
            return;
        parts.ranks[rank] = parts.onGpus ? partsOnGpu(job, rank, period, progress)
                                         : partsOnCpu(job, static_cast<std::uint32_t>(rank), period);
    });
    return parts;
}

Totals totalsInPeriod(const Scene& scene, const Period& period, const Progress& progress)
{
    const Capture& capture = scene.capture();
    const std::vector<std::size_t> ranks = ranksWeighed(scene, period);
    Weights weights;
    Weight divisor = period.divisor();
    if (scene.request.metric == Metric::CriticalTime) {
        // All ranks share one path, which holds only whole steps.
        weights = *scene.weights;
    } else {
        weights = weighInPeriod(scene, period, ranks, progress);
        divisor *= std::max<Weight>(std::ssize(ranks), 1);
    }

    Totals totals = sumTotals(capture.tree, weights, *scene.verdicts);
    totals.rules.clear();
    totals.total = 0;
    for (DomainTotal& domain : totals.domains) {
        domain.weight /= divisor;
        totals.total += domain.weight;
    }
    return totals;
}

std::string remarkOnTimeOutside(const Scene& scene, const Period& period, const Totals& totals)
{
    const Weight whole = scene.totals->total;
    const Weight outside = whole - totals.total * period.divisor() * std::ssize(ranksWeighed(scene, period));
    if (period.kind != Period::Kind::Steps || scene.request.filter.step || outside <= whole / 100)
        return {};
    return "This leaves out " + formatShare(outside, whole)
        + " of the recorded time, which lies outside the steps. The flame graph and the classified share count it.";
}

} // namespace ringfire
