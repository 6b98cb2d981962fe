#include "core/analysis/job/collective_table.h"

#include "core/model/mesh.h"

#include <fmt/core.h>

#include <map>

namespace ringfire {
namespace {

/// A call that all ranks of the job are seen to make is one of a group of them all.
std::optional<int> groupSizeOf(const JobAnalysis& job, CallId id)
{
    const Match* match = job.matching.matchOf(id);
    const std::optional<int> own = callOf(*job.capture, id).groupSize;
    return !own && match && job.capture->worldSize == static_cast<int>(match->calls.size()) ? job.capture->worldSize
                                                                                            : own;
}

/// From the recorded splits or, failing those, from what each rank sends and receives in all.
std::optional<float> imbalanceOf(const JobAnalysis& job, CallId id)
{
    const Collective& call = callOf(*job.capture, id);
    const Match* match = job.matching.matchOf(id);
    if (call.imbalance || call.kind != CollectiveKind::AllToAll || !match)
        return call.imbalance;
    std::optional<float> worst;
    for (const auto side : {&Collective::bytesIn, &Collective::bytesOut}) {
        double sum = 0;
        double largest = 0;
        std::size_t known = 0;
        for (const CallId peer : match->calls) {
            const std::optional<Bytes> bytes = callOf(*job.capture, peer).*side;
            known += bytes ? 1 : 0;
            sum += static_cast<double>(bytes.value_or(0));
            largest = std::max(largest, static_cast<double>(bytes.value_or(0)));
        }
        if (known == match->calls.size() && sum > 0)
            worst = std::max(worst.value_or(0), static_cast<float>(largest * static_cast<double>(known) / sum));
    }
    return worst;
}

void measureRow(const JobAnalysis& job, CollectiveRow& row)
{
    std::vector<Nanos> durations;
    std::vector<Nanos> runTimes;
    std::vector<Nanos> transfers;
    std::vector<Nanos> delays;
    const Match* lastMatch = nullptr;
    for (const CallId id : row.calls) {
        const Collective& call = callOf(*job.capture, id);
        addKnown(row.elementsIn, call.elementsIn);
        addKnown(row.elementsOut, call.elementsOut);
        addKnown(row.time, call.duration);
        addKnown(row.exposed, job.exposedOf(id));
        row.formatLacksSizes = !job.capture->ranks[id.rank].format.describesCollectives;
        row.fromDump = isFromDump(call);
        row.groupInferred = row.groupInferred || call.groupInferred;
        row.bytesInferred = row.bytesInferred || call.bytesInferred;
        const Match* match = job.matching.matchOf(id);
        if (call.imbalance || match != lastMatch)
            row.imbalance = std::max(row.imbalance, imbalanceOf(job, id));
        if (!call.imbalance)
            lastMatch = match;
        if (call.duration > callOf(*job.capture, row.longest).duration)
            row.longest = id;
        if (call.duration) {
            durations.push_back(*call.duration);
            runTimes.push_back(runTimeOf(call));
        }
        if (call.launchDelay)
            delays.push_back(*call.launchDelay);
        if (const std::optional<Nanos> wait = job.matching.waitOf(*job.capture, id)) {
            addKnown(row.wait, wait);
            addKnown(row.transfer, job.matching.transferOf(*job.capture, id));
            transfers.push_back(*job.matching.matchOf(id)->transfer);
        }
    }
    row.timedCalls = durations.size();
    row.splitCalls = transfers.size();
    row.duration = timeSpreadOf(std::move(durations));
    if (!transfers.empty())
        row.medianTransfer = medianOf(std::move(transfers));
    if (!delays.empty())
        row.medianLaunchDelay = medianOf(std::move(delays));
    if (row.bytes && row.duration)
        row.algorithmBandwidth =
            algorithmBandwidth(*row.bytes, static_cast<double>(row.medianTransfer.value_or(medianOf(runTimes))));
    if (row.algorithmBandwidth && row.kind && (row.groupSize || row.kind == CollectiveKind::SendRecv))
        row.busBandwidth = *row.algorithmBandwidth * busFactor(*row.kind, row.groupSize.value_or(2));
}

} // namespace

bool passes(const Capture& capture, CallId id, const Filter& filter)
{
    const Collective& call = callOf(capture, id);
    const TimeRange times = filter.timesOn(id.rank);
    const bool inTime =
        call.work ? call.run.start < times.end && call.run.end > times.start : times.contains(call.called);
    return filter.rank.value_or(id.rank) == id.rank && (!filter.step || call.step == filter.step) && inTime;
}

std::vector<CallId> callsOf(const Capture& capture, const Filter& filter)
{
    std::vector<CallId> calls;
    for (std::uint32_t rank = 0; rank < capture.ranks.size(); ++rank) {
        const std::vector<Collective>& table = capture.ranks[rank].collectives.calls;
        for (std::uint32_t row = 0; filter.rank.value_or(rank) == rank && row < table.size(); ++row) {
            if (passes(capture, {rank, row}, filter))
                calls.push_back({rank, row});
        }
    }
    return calls;
}

std::vector<CollectiveRow> tabulate(const JobAnalysis& job, const std::vector<CallId>& calls, const Progress& progress,
                                    GroupsBy groups)
{
    // The size comes first, since it tells most rows apart and is quick to compare.
    using Key = std::tuple<std::optional<Bytes>, std::optional<CollectiveKind>, std::optional<int>,
                           std::array<std::string_view, 7>>;
    std::map<Key, std::size_t> places;
    std::map<const ProcessGroup*, std::string_view> axes;
    std::vector<CollectiveRow> rows;
    for (const CallId id : calls) {
        progress.throwIfCancelled(id.index);
        const Collective& call = callOf(*job.capture, id);
        const ProcessGroup& group = groupOf(*job.capture, id);
        const std::optional<int> size = groupSizeOf(job, id);
        const TextTable& text = textOf(*job.capture, id);
        if (!axes.contains(&group))
            axes[&group] = groups == GroupsBy::MeshAxis ? meshAxisOf(group) : "";
        const std::string_view axis = axes[&group];
        const std::string_view name = axis.empty() ? group.name : std::string_view();
        const std::array words{
            text[call.op], text[call.recordedName], text[call.dtype], text[call.backend], text[call.device], axis,
            name};
        const auto [entry, added] = places.try_emplace({call.bytes, call.kind, size, words}, rows.size());
        if (added) {
            rows.push_back({text[call.op], text[call.recordedName], text[call.dtype], text[call.backend],
                            text[call.device], call.kind, &group, size, false, call.bytes});
            rows.back().longest = id;
        }
        rows[entry->second].calls.push_back(id);
    }
    for (CollectiveRow& row : rows) {
        progress.throwIfCancelled();
        measureRow(job, row);
    }
    std::ranges::stable_sort(rows, std::greater(), &CollectiveRow::time);
    return rows;
}

std::vector<std::string> adviceOnCollectives(const std::vector<CollectiveRow>& rows)
{
    std::vector<std::string> advice;
    const auto advise = [&](std::string_view what, std::string_view how, auto applies) {
        std::size_t count = 0;
        for (const CollectiveRow& row : rows)
            count += !row.formatLacksSizes && applies(row) ? row.calls.size() : 0;
        if (count > 0)
            advice.push_back(fmt::format("{} of {} is unknown: {}.", what, formatCount(count, "call"), how));
    };
    if (std::ranges::any_of(rows, &CollectiveRow::formatLacksSizes))
        advice.emplace_back("Nsight Systems records no sizes or groups, and a call that launches no kernel has no "
                            "time. For sizes, record with torch.profiler.");
    const auto isBareKernel = [](const CollectiveRow& row) {
        return row.op.find_first_of(".:") == std::string_view::npos || row.backend == "custom";
    };
    advise("The size", "profile a step with no CUDA graph, and synchronize before the profiler starts",
           [&](const CollectiveRow& row) { return !row.bytes && isBareKernel(row); });
    advise("The size", "profile with record_shapes=True", [&](const CollectiveRow& row) {
        return !row.bytes && !row.elementsIn && !row.elementsOut && !isBareKernel(row);
    });
    advise("The size", "the trace gives their elements, but no dtype", [&](const CollectiveRow& row) {
        return !row.bytes && (row.elementsIn || row.elementsOut) && row.dtype.empty() && !isBareKernel(row);
    });
    advise("The group size", "open the traces of all ranks, or record NCCL with a newer PyTorch",
           [&](const CollectiveRow& row) {
               return !row.groupSize && !isBareKernel(row) && row.kind != CollectiveKind::SendRecv;
           });
    // A call of nothing, or on one rank, launches no kernel.
    advise("The time", "profile with ProfilerActivity.CUDA, and synchronize before the profiler stops",
           [](const CollectiveRow& row) {
               return !row.time && !row.fromDump && row.groupSize != 1 && row.bytes != 0 && row.device != "CPU";
           });
    advise("The time", "run with TORCH_NCCL_ENABLE_TIMING=1",
           [](const CollectiveRow& row) { return !row.time && row.fromDump && row.backend == "nccl"; });
    return advice;
}

} // namespace ringfire
