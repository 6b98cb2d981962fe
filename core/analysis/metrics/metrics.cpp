#include "core/analysis/metrics/metrics.h"

#include "core/analysis/metrics/blocking_time.h"
#include "core/analysis/metrics/memory_metrics.h"
#include "core/analysis/metrics/self_time.h"
#include "core/base/text.h"
#include "core/base/time_range.h"

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

/// The times of a rank that pass the filter's step. They do not overlap.
std::vector<TimeRange> stepRanges(const Rank& rank, const Filter& filter)
{
    if (!filter.step)
        return {{INT64_MIN, INT64_MAX}};
    std::vector<TimeRange> ranges;
    for (const Step& step : rank.steps) {
        if (step.number != *filter.step)
            continue;
        if (!ranges.empty() && step.range.start <= ranges.back().end)
            ranges.back().end = std::max(ranges.back().end, step.range.end);
        else
            ranges.push_back(step.range);
    }
    return ranges;
}

/// Work belongs to the step that launched it, however late it ran. Selected times cut it where it ran.
void accumulateGpuTime(const Rank& rank, const Filter& filter, const Progress& progress, Weights& weights)
{
    const std::vector<TimeRange> times = filter.rangesToWeigh();
    std::vector<bool> threadPasses;
    threadPasses.reserve(rank.threads.size());
    for (const Track& thread : rank.threads)
        threadPasses.push_back(thread.label == filter.track);
    for (const TimeRange range : stepRanges(rank, filter)) {
        for (const GpuTrack& stream : rank.streams) {
            const bool streamPasses = !filter.track || stream.label == *filter.track;
            for (std::size_t i = 0; i < stream.nodes.size(); ++i) {
                progress.throwIfCancelled(i);
                const std::uint32_t thread = stream.launchThreads[i];
                if (range.contains(stream.launchTimes[i])
                    && (streamPasses || (thread != GpuTrack::kNoThread && threadPasses[thread])))
                    weights[toIndex(stream.nodes[i])] += timeWithin({stream.starts[i], stream.ends[i]}, times);
            }
        }
    }
}

void accumulateCpuTime(const Rank& rank, const Filter& filter, const Progress& progress, Weights& weights)
{
    const std::vector<TimeRange> times = filter.rangesToWeigh();
    std::vector<TimeRange> ranges;
    for (const TimeRange step : stepRanges(rank, filter))
        forEachOverlap(step, times, [&](TimeRange part) { ranges.push_back(part); });
    std::erase_if(ranges, [](TimeRange range) { return range.start == range.end; });
    for (const Track& thread : rank.threads) {
        if (!filter.track || thread.label == *filter.track)
            accumulateSelfTime(thread, ranges, progress, weights);
    }
}

void accumulateSamples(const Rank& rank, const Filter&, const Progress&, Weights& weights)
{
    for (const Sample& sample : rank.samples)
        weights[toIndex(sample.node)] += sample.weight;
}

/// Null if the digest was not made for this question.
const DigestedWeights* digestedWeightsOf(const RankDigest& digest, Metric metric, const Filter& filter)
{
    const auto found = std::ranges::find_if(digest.weights, [&](const DigestedWeights& made) {
        return made.metric == metric && made.track == filter.track && made.step == filter.step;
    });
    return found == digest.weights.end() || filter.times || filter.ranges ? nullptr : &*found;
}

bool hasGpuWork(const Rank& rank)
{
    return !rank.streams.empty();
}

constexpr std::string_view kHowToRecordGpu = "profile with ProfilerActivity.CUDA among the activities";
constexpr std::string_view kHowToRecordMemory =
    "open a snapshot from torch.cuda.memory._dump_snapshot(), or profile with profile_memory=True";

constexpr std::array kMetrics{
    MetricInfo{Metric::GpuTime, "gpu-time", "GPU time", Unit::Time, kHowToRecordGpu, hasGpuWork, accumulateGpuTime},
    MetricInfo{Metric::CpuTime, "cpu-time", "CPU time", Unit::Time,
               "profile with ProfilerActivity.CPU among the activities",
               [](const Rank& rank) { return !rank.threads.empty(); }, accumulateCpuTime},
    MetricInfo{Metric::ExposedComm, "exposed-comm", "Exposed comm", Unit::Time, kHowToRecordGpu, hasGpuWork,
               accumulateExposedCommunication},
    MetricInfo{Metric::GpuIdle, "gpu-idle", "GPU idle", Unit::Time, kHowToRecordGpu, hasGpuWork, accumulateGpuIdle},
    MetricInfo{Metric::CriticalTime, "critical-time", "Critical path", Unit::Time,
               "open a profiler's trace or an Nsight Systems export", hasTimedWork, nullptr},
    MetricInfo{Metric::Samples, "samples", "Samples", Unit::Count,
               "open folded stacks, such as those of py-spy record --format raw",
               [](const Rank& rank) { return !rank.samples.empty(); }, accumulateSamples},
    MetricInfo{Metric::PeakBytes, "peak-bytes", "Peak memory", Unit::Size, kHowToRecordMemory, hasMemory,
               accumulatePeakBytes},
    MetricInfo{Metric::AllocatedBytes, "allocated-bytes", "All allocations", Unit::Size, kHowToRecordMemory, hasMemory,
               accumulateAllocatedBytes},
    MetricInfo{Metric::LiveBytes, "live-bytes", "Live memory", Unit::Size, kHowToRecordMemory, hasMemory,
               accumulateLiveBytes},
};

} // namespace

TimeRange Filter::timesOn(std::size_t rankIndex) const
{
    if (!times)
        return {INT64_MIN, INT64_MAX};
    return times->on(rankIndex);
}

std::vector<TimeRange> Filter::rangesToWeigh() const
{
    return ranges ? *ranges : std::vector{timesOn(rank.value_or(0))};
}

bool hasTimedWork(const Rank& rank)
{
    return rank.format.holdsAllWork && (!rank.threads.empty() || !rank.streams.empty());
}

bool hasCriticalPath(const Capture& capture)
{
    return std::ranges::any_of(capture.ranks, hasTimedWork);
}

std::span<const MetricInfo> allMetrics()
{
    return kMetrics;
}

const MetricInfo& infoOf(Metric metric)
{
    return *std::ranges::find(kMetrics, metric, &MetricInfo::metric);
}

std::optional<Metric> metricNamed(std::string_view name)
{
    const auto* found = std::ranges::find(kMetrics, name, &MetricInfo::name);
    return found == kMetrics.end() ? std::nullopt : std::optional(found->metric);
}

std::vector<Metric> metricsOf(const Capture& capture)
{
    std::vector<Metric> metrics;
    for (const MetricInfo& info : kMetrics) {
        if (std::ranges::any_of(capture.ranks, info.isRecorded))
            metrics.push_back(info.metric);
    }
    return metrics;
}

void weighRank(const Rank& rank, Metric metric, const Filter& filter, const Progress& progress, Weights& weights)
{
    const MetricInfo& info = infoOf(metric);
    if (!rank.digest || info.unit != Unit::Time)
        return info.accumulate(rank, filter, progress, weights);
    if (!info.isRecorded(rank))
        return;
    if (const DigestedWeights* digested = digestedWeightsOf(*rank.digest, metric, filter)) {
        for (const Sample& row : digested->rows)
            weights[toIndex(row.node)] += row.weight;
        return;
    }
    if (!rank.hasStoredEvents())
        throw Error(rank.label() + ": its events were not kept, so this cannot be weighed. Open its trace");
    info.accumulate(*WholeRank(rank, progress), filter, progress, weights);
}

Weights weigh(const Capture& capture, Metric metric, const Filter& filter, const Progress& progress)
{
    if (!infoOf(metric).accumulate)
        throw Error(std::string(infoOf(metric).name) + " cannot be weighed rank by rank");
    Weights weights(capture.tree.size());
    Filter ofRank = filter;
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        ofRank.rank = rank;
        if (filter.rank.value_or(rank) == rank)
            weighRank(capture.ranks[rank], metric, ofRank, progress, weights);
    }
    return weights;
}

std::vector<std::string> trackLabels(const Capture& capture, Metric metric)
{
    std::set<std::string, decltype(&naturalLess)> labels(naturalLess);
    for (const Rank& rank : capture.ranks) {
        for (const Track& thread : rank.threads) {
            if (infoOf(metric).unit == Unit::Time)
                labels.insert(thread.label);
        }
        for (const Track& stream : rank.streams) {
            if (metric == Metric::GpuTime || metric == Metric::ExposedComm || metric == Metric::CriticalTime)
                labels.insert(stream.label);
        }
    }
    return {labels.begin(), labels.end()};
}

std::vector<std::int64_t> stepNumbers(const Capture& capture)
{
    std::set<std::int64_t> numbers;
    for (const Rank& rank : capture.ranks) {
        for (const Step& step : rank.steps)
            numbers.insert(step.number);
    }
    return {numbers.begin(), numbers.end()};
}

std::vector<int> deviceNumbers(const Capture& capture, std::optional<std::size_t> rank)
{
    std::set<int> numbers;
    for (std::size_t index = 0; index < capture.ranks.size(); ++index) {
        for (const DeviceMemory& device : capture.ranks[index].memory.devices) {
            if (rank.value_or(index) == index)
                numbers.insert(device.number);
        }
    }
    return {numbers.begin(), numbers.end()};
}

} // namespace ringfire
