#include "core/analysis/operators/peak_share.h"

#include "core/base/parallel.h"
#include "core/base/time_range.h"

namespace ringfire {

std::optional<double> PeakShare::modelledShare() const
{
    return gpuTime > 0 ? std::optional(static_cast<double>(modelledTime) / static_cast<double>(gpuTime)) : std::nullopt;
}

std::optional<double> PeakShare::shareOfPeakFlops() const
{
    if (!timeAtPeak || elapsed <= 0 || flopsWithoutPeak > flops / 20)
        return std::nullopt;
    return *timeAtPeak / static_cast<double>(elapsed);
}

std::optional<double> PeakShare::teraflops() const
{
    return elapsed > 0 ? std::optional(flops / static_cast<double>(elapsed) / 1e3) : std::nullopt;
}

void PeakShare::add(const PeakShare& other)
{
    gpuTime += other.gpuTime;
    modelledTime += other.modelledTime;
    elapsed += other.elapsed;
    flops += other.flops;
    flopsWithoutPeak += other.flopsWithoutPeak;
    if (other.timeAtPeak)
        timeAtPeak = timeAtPeak.value_or(0) + *other.timeAtPeak;
}

RankPeakShare::RankPeakShare(const Rank& rank, const Filter& filter)
    : m_rank(rank)
{
    std::optional<TimeRange> span;
    for (const Step& step : rank.steps) {
        if (filter.step.value_or(step.number) == step.number)
            span = {span.value_or(step.range).start, std::max(span.value_or(step.range).end, step.range.end)};
    }
    m_stepsLength = span && !filter.times ? lengthOf(*span) : 0;
}

void RankPeakShare::add(const ModelledCall& call, std::span<const EventPlace> work)
{
    const Nanos time = call.time - call.communicationTime;
    const auto flops = static_cast<double>(call.flops.value_or(0));
    m_sum.add({.gpuTime = time,
               .modelledTime = call.flops || call.bytes ? time : 0,
               .flops = flops,
               .flopsWithoutPeak = call.computeTime ? 0 : flops,
               .timeAtPeak = call.computeTime});
    for (const EventPlace place : work) {
        const GpuTrack& stream = m_rank.streams[place.track];
        Use& use = m_uses[stream.gpu()];
        use.span = {std::min(use.span.start, stream.starts[place.row]), std::max(use.span.end, stream.ends[place.row])};
        use.hasFlops = use.hasFlops || call.flops;
    }
}

PeakShare RankPeakShare::total() const
{
    PeakShare sum = m_sum;
    for (const auto& [gpu, use] : m_uses)
        sum.elapsed += use.hasFlops ? std::max(lengthOf(use.span), m_stepsLength) : 0;
    return sum;
}

PeakShare peakShareOf(const Capture& capture, const Filter& filter, const Peaks& peaks, const Progress& progress)
{
    const StackOwners owners(capture, progress);
    std::vector<PeakShare> byRank(capture.ranks.size());
    // Ranks mostly have the same shapes, so each thread keeps one modeller for all of its own.
    const std::size_t threads = std::min<std::size_t>(usableCores(), byRank.size());
    parallelFor(threads, usableCores(), [&](std::size_t thread) {
        CallModeller modeller(capture, owners, peaks);
        for (std::size_t index = thread; index < byRank.size(); index += threads) {
            if (filter.rank.value_or(index) != index)
                continue;
            const OperatorCalls found = operatorCallsOf(capture, owners, index, filter, progress);
            RankPeakShare share(capture.ranks[index], filter);
            for (const OperatorCall& call : found.calls) {
                progress.throwIfCancelled();
                share.add(modeller.model(capture.ranks[index], call, found.workOf(call)), found.workOf(call));
            }
            byRank[index] = share.total();
        }
    });
    PeakShare sum;
    for (const PeakShare& share : byRank)
        sum.add(share);
    return sum;
}

} // namespace ringfire
