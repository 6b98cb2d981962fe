#include "core/analysis/job/collective_table.h"
#include "core/analysis/metrics/blocking_time.h"
#include "core/runs/recording_file.h"
#include "core/runs/replay_groups.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

Recording recordingOf(std::shared_ptr<const Capture> capture, const Progress& progress)
{
    const JobAnalysis job = analyseJob(std::move(capture), progress);
    const Capture& traces = *job.capture;
    Recording recording{traces.name, {}, TracedSteps{traces.ranks.size(), 0}};
    std::vector<std::vector<Nanos>> blocking;
    for (std::size_t rank = 0; rank < traces.ranks.size(); ++rank) {
        blocking.push_back(blockingByCall(traces, traces.ranks[rank], progress));
        recording.steps->count += static_cast<std::size_t>(std::max<std::ptrdiff_t>(
            1, std::ranges::count_if(job.breakdowns[rank].steps, [](const StepBreakdown& step) {
                return step.duration.has_value();
            })));
    }
    if (job.stepTime)
        recording.steps->median = job.stepTime->median;

    const std::vector<CollectiveRow> table = tabulate(job, callsOf(traces, {}), progress);
    std::size_t unusable = 0;
    std::map<std::tuple<CollectiveKind, std::optional<int>, std::string_view>, std::size_t> runPlaces;
    std::map<std::tuple<std::size_t, Bytes, std::string_view>, std::size_t> rowPlaces;
    for (const CollectiveRow& source : table) {
        const bool isBarrier = source.kind == CollectiveKind::Barrier;
        if (!source.kind || (!isBarrier && source.bytes.value_or(0) <= 0)) {
            unusable += source.calls.size();
            continue;
        }
        std::optional<int> ranks = source.groupSize ? source.groupSize : traces.worldSize;
        ranks = ranks > 0 ? ranks : std::nullopt;
        const auto [place, isNew] = runPlaces.try_emplace({*source.kind, ranks, source.backend}, recording.runs.size());
        if (isNew)
            recording.runs.push_back({.format = kTracedJobFormat,
                                      .file = traces.name,
                                      .kind = source.kind,
                                      .ranks = ranks,
                                      .backend = std::string(source.backend)});
        RecordedRun& run = recording.runs[place->second];
        run.gpu = run.onCpus() ? "" : traces.ranks[source.longest.rank].gpu;
        const auto note = [&](const char* text) {
            if (std::ranges::count(run.notes, text) == 0)
                run.notes.emplace_back(text);
        };
        run.ranksInferred = run.ranksInferred || source.groupInferred || !source.groupSize;
        if (!source.groupSize && ranks)
            note("The trace does not give the size of the group, so that of the job is used.");
        if (source.imbalance > 1.01F)
            note("Some all-to-alls are uneven, and a benchmark's are even.");
        if (source.kind == CollectiveKind::SendRecv)
            note("A benchmark's sendrecv is a ring in which every rank both sends and receives.");

        const Bytes bytes = isBarrier ? 0 : *source.bytes;
        const auto [at, added] = rowPlaces.try_emplace({place->second, bytes, source.dtype}, run.rows.size());
        if (added)
            run.rows.push_back({.bytes = bytes, .dtype = benchmarkTypeName(source.dtype), .graph = false});
        RecordedRow& row = run.rows[at->second];
        row.calls += source.calls.size();
        for (const CallId id : source.calls) {
            if (const Collective& call = callOf(traces, id); call.duration)
                row.traced.push_back({*call.duration, job.matching.waitOf(traces, id), blocking[id.rank][id.index],
                                      call.step || traces.ranks[id.rank].steps.empty()});
        }
    }
    for (RecordedRun& run : recording.runs) {
        std::ranges::stable_sort(run.rows, {}, &RecordedRow::bytes);
        for (RecordedRow& row : run.rows) {
            const bool isSplit =
                std::ranges::any_of(row.traced, [](const TracedCall& call) { return call.wait.has_value(); });
            std::vector<Nanos> times;
            for (const TracedCall& call : row.traced) {
                if (call.wait || !isSplit)
                    times.push_back(call.duration - call.wait.value_or(0));
            }
            row.time = Timing::ofCalls(std::move(times));
        }
    }
    recording.worldSize = traces.worldSize;
    recording.groups = groupCallsOf(table, traces.worldSize);
    if (unusable > 0)
        recording.notes.push_back(
            fmt::format("Left out for lack of a kind or a size: {}.", formatCount(unusable, "call")));
    for (const std::string& advice : adviceOnCollectives(table))
        recording.notes.push_back(advice);
    return recording;
}

} // namespace ringfire
