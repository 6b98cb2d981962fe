#include "core/analysis/metrics/gpu_breakdown.h"

#include "core/analysis/metrics/blocking_time.h"
#include "core/analysis/metrics/self_time.h"
#include "core/analysis/metrics/step_cursor.h"
#include "core/base/time_range.h"

#include <map>

namespace ringfire {
namespace {

/// How much of a gap the trace does not show to be the CPU's doing.
Nanos stalledTime(const GpuTrack& stream, const GpuStretch& gap, const std::vector<TimeRange>& synchronising)
{
    if (stream.launchThreads[gap.row] == GpuTrack::kNoThread || stream.launchTimes[gap.row] < gap.range.start)
        return lengthOf(gap.range);
    return timeWithin(gap.range, synchronising);
}

GpuBreakdown partsOfStretch(const GpuTrack& stream, const GpuStretch& stretch,
                            const std::vector<TimeRange>& synchronising)
{
    constexpr std::array kParts{&GpuBreakdown::compute, &GpuBreakdown::overlapped, &GpuBreakdown::unqueued,
                                &GpuBreakdown::copies, &GpuBreakdown::idle}; // by GpuState
    GpuBreakdown parts;
    if (stretch.state == GpuState::Exposed)
        parts.blocking = blockingTime(stretch, synchronising);
    else if (stretch.state == GpuState::Idle)
        parts.stalled = stalledTime(stream, stretch, synchronising);
    parts.*kParts[toIndex(stretch.state)] = lengthOf(stretch.range) - parts.blocking;
    return parts;
}

} // namespace

RankBreakdown breakDown(const Capture& capture, const Rank& rank, const Progress& progress,
                        const std::vector<TimeRange>& times)
{
    std::map<std::optional<std::int64_t>, StepBreakdown> steps;
    std::map<std::int64_t, std::vector<TimeRange>> stepRanges;
    for (const Step& step : rank.steps) {
        // A step that ends just as the times start still gets its row.
        forEachOverlap({step.range.start, step.range.end + 1}, times,
                       [&](TimeRange part) { stepRanges[step.number].push_back(overlapOf(step.range, part)); });
    }
    for (const auto& [number, ranges] : stepRanges) {
        Nanos& duration = steps[number].duration.emplace(0);
        for (const TimeRange range : unionOf(ranges))
            duration += range.end - range.start;
    }

    const std::vector<TimeRange> synchronising = synchronisingTimes(capture, rank, progress);
    const KernelOwners owners(rank.collectives.calls);
    RankBreakdown result;
    result.exposedByCall.resize(rank.collectives.calls.size());
    std::map<GpuKey, GpuBreakdown> devices;
    StepCursor cursor(rank);
    auto current = steps.end();
    sweepGpusWithin(rank, times, progress, [&](const GpuStretch& stretch) {
        const GpuTrack& stream = rank.streams[stretch.stream];
        const GpuBreakdown parts = partsOfStretch(stream, stretch, synchronising);
        const std::optional<std::int64_t>& step = cursor.stepAt(stream.launchTimes[stretch.row]);
        if (current == steps.end() || current->first != step)
            current = steps.try_emplace(step).first;
        current->second.gpu += parts;
        devices[stream.gpu()] += parts;
        if (stretch.state == GpuState::Exposed)
            owners.charge(stretch, parts.exposed(), result.exposedByCall);
    });
    addBlockingOnCpus(capture, rank, progress, result.exposedByCall);
    for (const auto& [device, gpu] : devices) {
        if (gpu.total() - gpu.idle >= result.busiestGpu.total() - result.busiestGpu.idle)
            result.busiestGpu = gpu;
    }

    std::map<std::optional<std::int64_t>, std::vector<Nanos>> delays;
    for (const GpuTrack& stream : rank.streams) {
        for (std::size_t row = 0; row < stream.starts.size(); ++row) {
            progress.throwIfCancelled(row);
            const bool startsWithin = timeWithin({stream.starts[row], stream.starts[row] + 1}, times) > 0;
            // The two clocks differ a little, so that a kernel can seem to start before its launch.
            if (stream.launchThreads[row] != GpuTrack::kNoThread && startsWithin)
                delays[cursor.stepAt(stream.launchTimes[row])].push_back(
                    std::max<Nanos>(stream.starts[row] - stream.launchTimes[row], 0));
        }
    }

    std::vector<Nanos> allDelays;
    for (auto& [number, step] : steps) {
        step.step = number;
        allDelays.insert(allDelays.end(), delays[number].begin(), delays[number].end());
        step.launchDelay = timeSpreadOf(std::move(delays[number]));
        result.whole.gpu += step.gpu;
        if (step.duration)
            result.whole.duration = result.whole.duration.value_or(0) + *step.duration;
        result.steps.push_back(step);
    }
    result.whole.launchDelay = timeSpreadOf(std::move(allDelays));
    return result;
}

} // namespace ringfire
