#include "core/analysis/steps/step_listing.h"

#include "core/analysis/metrics/blocking_time.h"
#include "core/analysis/metrics/self_time.h"
#include "core/base/parallel.h"
#include "core/base/time_range.h"

namespace ringfire {
namespace {

/// The GPU work that one step launched.
struct StepWork {
    TimeRange span{INT64_MAX, INT64_MIN};
    std::map<GpuKey, std::vector<TimeRange>> byDevice;
    std::int64_t kernels = 0;
    std::int64_t graphKernels = 0;
    std::int64_t matchedKernels = 0;
};

std::map<std::int64_t, StepWork> workByStep(const Capture& capture, const Rank& rank, const Progress& progress)
{
    std::map<std::int64_t, StepWork> steps;
    GraphKernelIndex graphKernels(capture);
    for (const GpuTrack& stream : rank.streams) {
        for (std::size_t row = 0; row < stream.nodes.size(); ++row) {
            progress.throwIfCancelled(row);
            const std::optional<std::int64_t> step = rank.stepAt(stream.launchTimes[row]);
            if (!step || stream.launchThreads[row] == GpuTrack::kNoThread)
                continue;
            StepWork& work = steps[*step];
            work.span = {std::min(work.span.start, stream.starts[row]), std::max(work.span.end, stream.ends[row])};
            work.byDevice[stream.gpu()].push_back({stream.starts[row], stream.ends[row]});
            work.kernels += capture.frames[capture.tree.frame(stream.nodes[row])].kind == FrameKind::Kernel ? 1 : 0;
            const GraphKernelIndex::Entry kernel = graphKernels[stream.nodes[row]];
            work.graphKernels += kernel.isGraphKernel ? 1 : 0;
            work.matchedKernels += kernel.isMatched() ? 1 : 0;
        }
    }
    return steps;
}

Nanos busyTimeOf(const StepWork& work)
{
    Nanos busy = 0;
    for (const auto& [device, ranges] : work.byDevice) {
        for (const TimeRange range : unionOf(ranges))
            busy += lengthOf(range);
    }
    return busy;
}

std::vector<TimeRange> timesOfAnyGpuWork(const Rank& rank)
{
    std::vector<TimeRange> ranges;
    for (const GpuTrack& stream : rank.streams)
        std::ranges::transform(stream.starts, stream.ends, std::back_inserter(ranges),
                               [](Nanos start, Nanos end) { return TimeRange{start, end}; });
    return unionOf(std::move(ranges));
}

void addGpuFigures(const Capture& capture, const Rank& rank, const Progress& progress, std::vector<StepRow>& rows)
{
    std::map<std::int64_t, StepWork> works = workByStep(capture, rank, progress);
    const std::vector<TimeRange> busy = timesOfAnyGpuWork(rank);
    std::vector<TimeRange> busyOrAwaited = synchronisingTimes(capture, rank, progress);
    busyOrAwaited.insert(busyOrAwaited.end(), busy.begin(), busy.end());
    busyOrAwaited = unionOf(std::move(busyOrAwaited));
    const bool wasMatched = rank.hadGraphCapture
        || std::ranges::any_of(works, [](const auto& entry) { return entry.second.matchedKernels > 0; });
    Nanos earlierEnd = INT64_MIN;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        progress.throwIfCancelled();
        StepRow& row = rows[i];
        const StepWork& work = works[row.number];
        row.kernels = work.kernels;
        row.gpuBusy = busyTimeOf(work);
        row.graphKernels = work.graphKernels;
        if (wasMatched)
            row.matchedKernels = work.matchedKernels;
        if (i > 0 && rows[i - 1].number != row.number - 1)
            earlierEnd = INT64_MIN;
        if (earlierEnd != INT64_MIN && !work.byDevice.empty()) {
            const TimeRange gap{earlierEnd, std::max(earlierEnd, work.span.start)};
            row.gpuGap = lengthOf(gap) - timeWithin(gap, busy);
            row.hostGap = lengthOf(gap) - timeWithin(gap, busyOrAwaited);
        }
        earlierEnd = std::max(earlierEnd, work.span.end);
    }
}

double sizeOfStep(const StepRow* row)
{
    return static_cast<double>(row->batch.tokens.value_or(row->batch.requests.value_or(0)));
}

/// The times of the steps within a fifth of a size or, if those are too few, of up to twice the size. A sample of them
/// if they are many, and none if they are still too few. `bySize` is sorted.
std::vector<Nanos> timesOfLikeSteps(std::span<StepRow* const> bySize, double size)
{
    constexpr std::ptrdiff_t kFewest = 4;
    constexpr std::ptrdiff_t kMost = 512;
    const auto first = std::ranges::lower_bound(bySize, size / 1.2, {}, sizeOfStep);
    auto last = std::ranges::upper_bound(bySize, size * 1.2, {}, sizeOfStep);
    if (last - first < kFewest)
        last = std::ranges::upper_bound(bySize, size * 2, {}, sizeOfStep);
    const std::ptrdiff_t count = last - first;
    std::vector<Nanos> times(count < kFewest ? 0 : std::min(count, kMost));
    for (std::ptrdiff_t i = 0; i < std::ssize(times); ++i)
        times[i] = first[i * count / std::ssize(times)]->time;
    return times;
}

/// A step is slow if it takes half as long again as its like, and those do not vary as much themselves.
void markSlowStepsOfPhase(std::vector<StepRow*>& rows)
{
    constexpr Nanos kDeviations = 5;
    std::ranges::stable_sort(rows, {}, sizeOfStep);
    for (auto next = rows.begin(); next != rows.end();) {
        const double size = sizeOfStep(*next);
        const auto ofSize = std::ranges::equal_range(rows, size, {}, sizeOfStep);
        next = ofSize.end();
        std::vector<Nanos> times = timesOfLikeSteps(rows, size);
        if (times.empty())
            continue;
        const Nanos usual = medianOf(times);
        const Nanos deviation = deviationOf(std::move(times), usual);
        for (StepRow* row : ofSize) {
            row->usualTime = usual;
            row->isSlow = row->time - usual > usual / 2 && (row->time - usual) / kDeviations > deviation;
        }
    }
}

void markSlowSteps(std::span<StepRow> rows)
{
    std::map<std::optional<BatchPhase>, std::vector<StepRow*>> byPhase;
    for (StepRow& row : rows) {
        // Only in decoding does the number of requests say how much work a step has.
        const bool hidesItsSize = row.batch.requests && !row.batch.tokens && row.batch.phase != BatchPhase::Decode;
        if (!hidesItsSize)
            byPhase[row.batch.phase].push_back(&row);
    }
    for (auto& [phase, ofPhase] : byPhase)
        markSlowStepsOfPhase(ofPhase);
}

std::vector<StepRow> stepRowsOf(const Capture& capture, const Clocks& ownClocks, std::size_t index,
                                const Progress& progress)
{
    const Rank& rank = capture.ranks[index];
    std::map<std::int64_t, Batch> batches;
    for (const Step& step : rank.steps)
        batches.try_emplace(step.number, step.batch);
    std::vector<StepRow> rows;
    rows.reserve(batches.size());
    for (const auto& [number, range] : rangesByStep(capture, ownClocks, index, progress))
        rows.push_back({index, number, batches[number], lengthOf(range), rank.hasInferredSteps()});
    if (rows.empty())
        return rows;
    if (!rank.streams.empty())
        addGpuFigures(capture, *WholeRank(rank, progress), progress, rows);
    // An engine's last step lasts until the profiler stops, which says nothing about the step.
    markSlowSteps(std::span(rows).first(rows.size() - (rank.stepSource == StepSource::Engine ? 1 : 0)));
    return rows;
}

std::optional<std::int64_t> medianAmong(const std::vector<const StepRow*>& rows, auto read)
{
    std::vector<Nanos> values;
    for (const StepRow* row : rows) {
        if (const std::optional<std::int64_t> value = std::invoke(read, *row))
            values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(medianOf(std::move(values)));
}

std::vector<PhaseRow> phaseRowsOf(const std::vector<StepRow>& rows)
{
    std::map<std::size_t, std::vector<const StepRow*>> byPhase;
    for (const StepRow& row : rows)
        byPhase[row.batch.phase ? toIndex(*row.batch.phase) : kBatchPhaseNames.size()].push_back(&row);
    std::vector<PhaseRow> phases;
    phases.reserve(byPhase.size());
    for (const auto& [order, steps] : byPhase) {
        std::vector<Nanos> times(steps.size());
        std::ranges::transform(steps, times.begin(), &StepRow::time);
        const TimeSpread spread = timeSpreadOf(std::move(times)).value_or(TimeSpread());
        phases.push_back({steps[0]->batch.phase, steps.size(), spread.median, spread.p95,
                          medianAmong(steps, [](const StepRow& row) { return row.batch.requests; }),
                          medianAmong(steps, [](const StepRow& row) { return row.batch.tokens; }),
                          medianAmong(steps, &StepRow::gpuBusy), medianAmong(steps, &StepRow::hostGap)});
    }
    return phases;
}

} // namespace

StepListing::StepListing(std::shared_ptr<const Capture> listed, std::optional<std::size_t> onlyRank,
                         const Progress& progress)
    : capture(std::move(listed))
    , rank(onlyRank)
    , time(stepTimeOf(*capture, {.rank = rank}, progress))
    , graphs(graphCoverageOf(*capture, rank, progress))
{
    const Clocks ownClocks{.errors = std::vector<ClockError>(capture->ranks.size())};
    std::vector<std::vector<StepRow>> byRank(capture->ranks.size());
    parallelFor(byRank.size(), usableCores(), [&](std::size_t index) {
        if (rank.value_or(index) == index)
            byRank[index] = stepRowsOf(*capture, ownClocks, index, progress);
    });
    for (const std::vector<StepRow>& own : byRank)
        rows.insert(rows.end(), own.begin(), own.end());
    std::ranges::stable_sort(rows, {}, &StepRow::number);
    if (const Rank* leading = leadingRank(); leading && leading->stepSource == StepSource::Engine)
        phases = phaseRowsOf(rows);
}

} // namespace ringfire
