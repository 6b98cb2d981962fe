#include "core/runs/replay.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

namespace ringfire {
namespace {

/// Bytes stand in for a type that the benchmark lacks, and floats for an unknown one.
DataType replayType(const RecordedRow& row)
{
    return dataTypeNamed(row.dtype).value_or(row.dtype.empty() && row.bytes % 4 == 0 ? DataType::Float
                                                                                     : DataType::Uint8);
}

[[noreturn]] void refuseReplay(const Recording& recording)
{
    throw Error(printable(trimmed(fmt::format("{}: no collective has a known kind, size and number of ranks. {}",
                                              recording.name, join(recording.notes, " ")))));
}

} // namespace

std::vector<Plan> plansFor(const Recording& recording)
{
    constexpr std::size_t kMostIterations = 100;
    struct Draft {
        std::set<std::tuple<CollectiveKind, DataType, Bytes>> items;
        double nanos = 0;
        std::size_t calls = 0;
        bool graphs = false;
    };
    std::map<std::pair<int, bool>, Draft> drafts;
    for (const RecordedRun& run : recording.runs) {
        for (const RecordedRow& row : run.rows) {
            if (!run.kind || !run.ranks || (row.bytes == 0 && run.kind != CollectiveKind::Barrier))
                continue;
            Draft& draft = drafts[{*run.ranks, run.onCpus()}];
            // A smaller chunk would round down to nothing.
            const Bytes least = hasChunkPerRank(*run.kind) ? Bytes{16} * *run.ranks : 0;
            draft.items.emplace(*run.kind, row.bytes == 0 ? DataType::Float : replayType(row),
                                std::max(row.bytes, least));
            draft.nanos += row.time ? row.time->nanos * static_cast<double>(std::max<std::size_t>(row.calls, 1)) : 0;
            draft.calls = std::max(draft.calls, row.calls / (recording.steps ? recording.steps->ranks : 1));
            draft.graphs = draft.graphs || row.graph == true;
        }
    }
    if (drafts.empty())
        refuseReplay(recording);
    std::multimap<double, Plan, std::greater<>> sorted;
    for (const auto& [group, draft] : drafts) {
        Plan plan{group.second ? DeviceKind::Cpu : DeviceKind::Auto, group.first};
        for (const auto& [kind, type, bytes] : draft.items)
            plan.items.push_back({kind, bytes, type});
        plan.iterations = std::max(plan.iterations, static_cast<int>(std::min(draft.calls, kMostIterations)));
        if (!draft.graphs)
            plan.replays = 0;
        try {
            plan.check();
        } catch (const Error& error) {
            throw Error(fmt::format("{}: it cannot be replayed, since {}", recording.name, error.what()));
        }
        sorted.emplace(draft.nanos, std::move(plan));
    }
    std::vector<Plan> plans;
    plans.reserve(sorted.size());
    for (auto& [nanos, plan] : sorted)
        plans.push_back(std::move(plan));
    return plans;
}

std::string fitToMachine(Plan& plan, int gpus)
{
    constexpr int kMostCpuRanks = 16;
    constexpr int kStandInRanks = 4;
    constexpr Bytes kLargestStandIn = Bytes{64} << 20;
    const int wanted = plan.ranks.value_or(2);
    const std::string group = formatCount(static_cast<std::size_t>(wanted), "rank");
    std::string change;
    if (plan.device == DeviceKind::Cpu) {
        if (std::cmp_less_equal(wanted, std::min<unsigned>(usableCores(), kMostCpuRanks)))
            return {};
        if (wanted <= kMostCpuRanks)
            return fmt::format("{} share {} here, which slows the benchmark.", group,
                               formatCount(usableCores(), "core"));
        plan.ranks = kMostCpuRanks;
        change = fmt::format("The group has {}, and only {} are started on one machine.", group, kMostCpuRanks);
    } else if (gpus > 0) {
        plan.device = DeviceKind::Cuda;
        if (wanted <= gpus)
            return {};
        plan.ranks = gpus;
        change = fmt::format("The group has {}, and this machine {}.{}", group,
                             formatCount(static_cast<std::size_t>(gpus), "GPU"),
                             gpus == 1 ? " One rank communicates nothing." : "");
    } else {
        plan.device = DeviceKind::Cpu;
        plan.ranks = std::min(wanted, kStandInRanks);
        plan.replays = 0;
        for (PlanItem& item : plan.items)
            item.bytes = std::min(item.bytes, kLargestStandIn);
        change = fmt::format(
            "This machine has no usable GPU, so Gloo on CPUs stands in for a group of {}, with sizes of up to 64 MiB.",
            group);
    }
    return change
        + " These times say nothing about the recorded links, and get no verdict. Save the plan and run it on the "
          "cluster.";
}

Sweep sweepLike(const Recording& recording, const Plan& plan)
{
    Sweep sweep{{}, {}};
    std::set<Bytes> sizes;
    for (const RecordedRun& run : recording.runs) {
        for (const RecordedRow& row : run.rows) {
            if (!run.kind || row.bytes <= 0)
                continue;
            if (std::ranges::count(sweep.kinds, *run.kind) == 0)
                sweep.kinds.push_back(*run.kind);
            if (std::ranges::count(sweep.types, replayType(row)) == 0)
                sweep.types.push_back(replayType(row));
            // Undoes the rounding of chunks.
            const auto power = static_cast<Bytes>(std::bit_ceil(static_cast<std::uint64_t>(row.bytes)));
            sizes.insert(hasChunkPerRank(*run.kind) && power - row.bytes < Bytes{16} * run.ranks.value_or(1)
                             ? power
                             : row.bytes);
        }
    }
    if (sizes.empty())
        refuseReplay(recording);
    sweep.first = *sizes.begin();
    sweep.last = *sizes.rbegin();
    if (sizes.size() > 1) {
        const double step = std::pow(static_cast<double>(sweep.last) / static_cast<double>(sweep.first),
                                     1 / static_cast<double>(sizes.size() - 1));
        sweep.factor = static_cast<int>(std::clamp(std::round(step), 2.0, 1024.0));
    }
    // A plan's sizes may have been rounded down, but never by a whole step.
    const Bytes largest = std::ranges::max(plan.items, {}, &PlanItem::bytes).bytes;
    if (sweep.last / 2 >= largest) {
        sweep.last = std::max<Bytes>(largest, 1);
        sweep.first = std::min(sweep.first, sweep.last);
    }
    return sweep;
}

} // namespace ringfire
