#include "core/runs/benchmark_transfers.h"

#include "core/base/text.h"
#include "core/runs/run_traits.h"
#include "core/runs/tuning/tuning.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

class BenchmarkLookup {
public:
    BenchmarkLookup(const Capture& capture, const Recording& benchmark)
        : m_capture(capture)
        , m_benchmark(benchmark)
    {
    }

    /// The calls of a batch take as long as they do one after another.
    BenchmarkTime timeOf(const Transfer& transfer)
    {
        if (transfer.calls.empty())
            return {.obstacle = "a kernel belongs to no recorded collective"};
        double nanos = 0;
        for (const CallId id : transfer.calls) {
            const BenchmarkTime& time = timeOfCall(id);
            if (!time.nanos)
                return time;
            nanos += *time.nanos;
        }
        return {nanos};
    }

private:
    const BenchmarkTime& timeOfCall(CallId id)
    {
        const Collective& call = callOf(m_capture, id);
        const TextTable& text = textOf(m_capture, id);
        const std::optional<int> ranks = call.groupSize ? call.groupSize : m_capture.worldSize;
        const std::optional<Bytes> bytes = call.kind == CollectiveKind::Barrier ? 0 : call.bytes;
        const auto [entry, isNew] =
            m_times.try_emplace({call.kind, ranks, bytes, text[call.dtype], text[call.backend]});
        if (isNew && (!call.kind || !bytes)) {
            entry->second.obstacle = "the trace does not give its kind or its size";
        } else if (isNew) {
            const RecordedRun run{.format = kTracedJobFormat,
                                  .kind = call.kind,
                                  .ranks = ranks,
                                  .backend = std::string(text[call.backend])};
            const RecordedRow row{.bytes = *bytes, .dtype = benchmarkTypeName(text[call.dtype]), .graph = false};
            entry->second = benchmarkTimeOf(m_benchmark, run, row);
        }
        return entry->second;
    }

    using Key = std::tuple<std::optional<CollectiveKind>, std::optional<int>, std::optional<Bytes>, std::string_view,
                           std::string_view>;
    const Capture& m_capture;
    CounterpartIndex m_benchmark;
    std::map<Key, BenchmarkTime> m_times;
};

struct BenchmarkGain {
    Nanos gain = 0;
    std::string remark;
};

/// Where no transfer can take the benchmark's time, the rows of the comparison say why.
std::optional<BenchmarkGain> gainAtBenchmarkSpeed(const JobPath& path, const StepIndices& steps,
                                                  const Recording& benchmark, const Progress& progress)
try {
    const BenchmarkTransfers transfers = transfersAtBenchmarkSpeed(path.graph(), benchmark, {});
    return BenchmarkGain{path.gainOf(transfers.scenario, steps, progress), transfers.remark};
} catch (const Error&) {
    return std::nullopt;
}

/// Null for a capture that has no critical path, whose collectives can be compared all the same.
std::shared_ptr<const JobPath> jobPathIfAny(const std::shared_ptr<const Capture>& capture, const Progress& progress)
try {
    return findJobPath(capture, progress);
} catch (const Error&) {
    return nullptr;
}

} // namespace

BenchmarkTransfers transfersAtBenchmarkSpeed(const DependencyGraph& graph, const Recording& benchmark,
                                             const std::vector<int>& ranks)
{
    const Scenario chosen = scenarioOf(graph, WhatIf{.target = WhatIf::Target::Transfers, .ranks = ranks}, nullptr);
    BenchmarkLookup lookup(*graph.capture, benchmark);
    BenchmarkTransfers result;
    std::size_t uncovered = 0;
    std::string obstacle = "the capture has no timed collective";
    for (const auto& [index, unchanged] : chosen.transfers) {
        const Transfer& transfer = graph.transfers[index];
        const BenchmarkTime time = lookup.timeOf(transfer);
        if (time.nanos && transfer.duration > 0)
            result.scenario.transfers.emplace_back(index, *time.nanos / static_cast<double>(transfer.duration));
        else if (!time.nanos && uncovered++ == 0)
            obstacle = time.obstacle;
    }
    if (result.scenario.transfers.empty())
        throw Error(
            fmt::format("{}: it has a time for none of the job's transfers: {}", printable(benchmark.name), obstacle));
    if (uncovered > 0) {
        result.remark =
            fmt::format("The benchmark has no time for {} of {}, which stay as recorded. For the first, {}.", uncovered,
                        formatCount(chosen.transfers.size(), "transfer"), obstacle);
    }
    return result;
}

void predictStep(Comparison& comparison, const std::shared_ptr<const Capture>& job,
                 std::shared_ptr<const JobPath>& path, const Progress& progress)
{
    if (!comparison.step)
        return;
    if (!path || &path->capture() != job.get())
        path = jobPathIfAny(job, progress);
    const StepIndices steps = path ? path->stepsNumbered(std::nullopt) : StepIndices();
    if (steps.empty())
        return;
    const auto benchmark = comparison.job() == comparison.base.get() ? comparison.candidate : comparison.base;
    const std::optional<BenchmarkGain> plain = gainAtBenchmarkSpeed(*path, steps, *benchmark, progress);
    if (!plain)
        return;
    const ReplayQuality quality = path->qualityOf(steps);
    StepPrediction prediction{quality.replayed, quality.doubts, plain->gain, {}, plain->remark};
    const TuningSurvey sweep = surveyTuning(benchmark, comparison.options.thresholdPercent, progress);
    if (const auto tuned =
            sweep.wins() > 0 ? gainAtBenchmarkSpeed(*path, steps, withWinners(sweep), progress) : std::nullopt)
        prediction.tunedGain = tuned->gain;
    comparison.prediction = std::move(prediction);
}

} // namespace ringfire
