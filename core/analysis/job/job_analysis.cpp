#include "core/analysis/job/job_analysis.h"

#include "core/base/time_range.h"

namespace ringfire {
namespace {

RankBreakdown breakdownOf(const Capture& capture, const Rank& rank, const Progress& progress)
{
    if (!rank.digest)
        return breakDown(capture, rank, progress);
    if (!rank.digest->breakdown)
        throw Error(rank.label() + ": its events were not kept, so its time cannot be broken down. Open its trace");
    return *rank.digest->breakdown;
}

std::optional<Bottleneck> bottleneckOn(const JobAnalysis& job, std::size_t rank)
{
    const GpuBreakdown& gpu = job.breakdowns[rank].busiestGpu;
    const std::array parts{gpu.starved(), gpu.compute + gpu.overlapped, gpu.blocking, gpu.copies}; // by Bottleneck
    auto largest = toId<Bottleneck>(std::ranges::max_element(parts) - parts.begin());
    // Faster kernels would leave a GPU that starves so much only more idle.
    if (largest == Bottleneck::Compute && 3 * gpu.starved() > gpu.total())
        largest = Bottleneck::Cpu;
    if (gpu.stalled > std::ranges::max(parts) || (largest != Bottleneck::Cpu && job.lacksGpuEvents(rank)))
        return std::nullopt;
    return largest;
}

} // namespace

std::optional<Nanos> JobAnalysis::exposedOf(CallId id) const
{
    return callOf(*capture, id).work ? std::optional(breakdowns[id.rank].exposedByCall[id.index]) : std::nullopt;
}

Nanos JobAnalysis::recordedTime(std::size_t rank) const
{
    return breakdowns[rank].whole.duration.value_or(lengthOf(capture->ranks[rank].cpuSpan().value_or(TimeRange())));
}

bool JobAnalysis::lacksGpuEvents(std::size_t rank) const
{
    return breakdowns[rank].busiestGpu.total() < recordedTime(rank) / 2;
}

JobAnalysis analyseJob(std::shared_ptr<const Capture> capture, const Progress& progress, const ReadRankAgain& readAgain)
{
    JobAnalysis job{std::move(capture)};
    job.recorded = job.capture;
    job.matching = matchCollectives(*job.capture, progress);
    job.skew = findStragglers(*job.capture, job.matching, progress, readAgain);
    const auto communication = [&](std::size_t rank) {
        return job.breakdowns[rank].whole.gpu.exposed() + job.breakdowns[rank].whole.gpu.overlapped;
    };
    for (std::size_t rank = 0; rank < job.capture->ranks.size(); ++rank) {
        const Rank& rows = job.capture->ranks[rank];
        const RankBreakdown& breakdown = job.breakdowns.emplace_back(breakdownOf(*job.capture, rows, progress));
        // Between the collectives of a benchmark lies work that was not traced.
        if (breakdown.whole.gpu.total() > 0 && rows.format.holdsAllWork
            && (!job.pacingRank || communication(rank) < communication(*job.pacingRank)))
            job.pacingRank = rank;
    }
    job.stepTime = stepTimeOf(*job.capture, job.matching.clocks, {}, progress);
    if (job.pacingRank)
        job.bottleneck = bottleneckOn(job, *job.pacingRank);
    job.pipelines = findPipelines(*job.capture, job.matching, job.breakdowns);
    job.flight = diagnoseFlight(*job.capture, progress);
    if (job.flight && job.matching.missingRanks.empty()) {
        // Gloo's dumps give no world size, but their groups list ranks.
        for (const int number : job.flight->missingDumps) {
            if (!std::ranges::binary_search(job.capture->ranks, std::optional(number), {}, &Rank::number))
                job.matching.missingRanks.push_back(number);
        }
    }
    job.logs = analyseLogs(*job.capture, job.flight);
    job.findings = findingsOf(job);
    return job;
}

std::optional<CallId> rowOf(const Capture& capture, const FlightPlace& place)
{
    const Rank& rank = capture.ranks[place.rankIndex];
    const auto index = static_cast<std::uint32_t>(place.call - rank.flight->calls.data());
    const std::vector<Collective>& rows = rank.collectives.calls;
    return index < rows.size() && isFromDump(rows[index]) ? std::optional(CallId{place.rankIndex, index})
                                                          : std::nullopt;
}

} // namespace ringfire
