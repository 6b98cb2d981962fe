#include "core/runs/replay.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/runs/replay_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

namespace ringfire {
namespace {

/// Of one collective and type. A job with more, such as a mixture of experts, has them put into buckets.
constexpr std::size_t kMostExactSizes = 100;
constexpr Bytes kBucketPercent = 10;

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

/// What a recording asks of one plan.
struct PlanDraft {
    std::map<std::pair<CollectiveKind, DataType>, std::set<Bytes>> sizes;
    double nanos = 0;
    std::size_t calls = 0;
    bool graphs = false;
    bool isOfJob = false; ///< and not of a benchmark, whose sizes someone chose
};

void addToDraft(PlanDraft& draft, CollectiveKind kind, int ranks, const RecordedRow& row)
{
    // A smaller chunk would round down to nothing.
    const Bytes least = hasChunkPerRank(kind) ? Bytes{16} * ranks : 0;
    const DataType type = row.bytes == 0 ? DataType::Float : replayType(row);
    draft.sizes[{kind, type}].insert(std::max(row.bytes, least));
}

PlanDraft planDraftOf(const GroupingCalls& found)
{
    PlanDraft draft{.isOfJob = true};
    for (const TracedGroupCalls* calls : found.calls) {
        for (const auto& [bytes, dtype] : calls->sizes)
            addToDraft(draft, calls->kind, static_cast<int>(calls->ranks.size()), {bytes, dtype});
    }
    return draft;
}

/// By the number of ranks, and whether they are on CPUs.
std::map<std::pair<int, bool>, PlanDraft> planDraftsOf(const Recording& recording)
{
    std::map<std::pair<int, bool>, PlanDraft> drafts;
    for (const RecordedRun& run : recording.runs) {
        for (const RecordedRow& row : run.rows) {
            if (!run.kind || !run.ranks || (row.bytes == 0 && run.kind != CollectiveKind::Barrier))
                continue;
            PlanDraft& draft = drafts[{*run.ranks, run.onCpus()}];
            addToDraft(draft, *run.kind, *run.ranks, row);
            draft.nanos += row.time ? row.time->nanos * static_cast<double>(std::max<std::size_t>(row.calls, 1)) : 0;
            draft.calls = std::max(draft.calls, row.calls / (recording.steps ? recording.steps->ranks : 1));
            draft.graphs = draft.graphs || row.graph == true;
            draft.isOfJob = draft.isOfJob || row.calls > 0;
        }
    }
    return drafts;
}

/// The ends of buckets that cover `sizes`. Any other size lies between two that are within kBucketPercent of each
/// other.
std::set<Bytes> bucketEndsOf(const std::set<Bytes>& sizes)
{
    std::set<Bytes> ends;
    for (auto end = sizes.begin(); end != sizes.end();) {
        ends.insert(*end);
        const auto isInBucket = [&](Bytes size) { return size - *end <= *end / 100 * kBucketPercent; };
        const auto last = std::prev(std::find_if_not(end, sizes.end(), isInBucket));
        end = last == end ? std::next(end) : last;
    }
    return ends;
}

std::vector<PlanItem> planItemsOf(const PlanDraft& draft)
{
    std::vector<PlanItem> items;
    for (const auto& [series, sizes] : draft.sizes) {
        const bool needsBuckets = draft.isOfJob && sizes.size() > kMostExactSizes;
        for (const Bytes bytes : needsBuckets ? bucketEndsOf(sizes) : sizes)
            items.push_back({series.first, bytes, series.second});
    }
    return items;
}

void checkReplay(const Recording& recording, const Plan& plan)
try {
    plan.check();
} catch (const Error& error) {
    throw Error(fmt::format("{}: it cannot be replayed, since {}", recording.name, error.what()));
}

} // namespace

std::vector<Plan> plansFor(const Recording& recording)
{
    constexpr std::size_t kMostIterations = 100;
    const std::map<std::pair<int, bool>, PlanDraft> drafts = planDraftsOf(recording);
    if (drafts.empty())
        refuseReplay(recording);
    std::multimap<double, Plan, std::greater<>> sorted;
    for (const auto& [group, draft] : drafts) {
        Plan plan{group.second ? DeviceKind::Cpu : DeviceKind::Auto, group.first, planItemsOf(draft)};
        plan.iterations = std::max(plan.iterations, static_cast<int>(std::min(draft.calls, kMostIterations)));
        if (!draft.graphs)
            plan.replays = 0;
        checkReplay(recording, plan);
        sorted.emplace(draft.nanos, std::move(plan));
    }
    std::vector<Plan> plans;
    plans.reserve(sorted.size());
    for (auto& [nanos, plan] : sorted)
        plans.push_back(std::move(plan));
    return plans;
}

std::vector<Plan> plansOnGroupsFor(const Recording& recording)
{
    std::vector<Plan> plans;
    for (Plan& plan : plansFor(recording)) {
        const std::vector<GroupingCalls> groupings = groupingsOf(recording, plan.device == DeviceKind::Cpu);
        if (std::ranges::all_of(groupings, [](const GroupingCalls& found) { return found.grouping.name.empty(); })) {
            plans.push_back(std::move(plan));
            continue;
        }
        // The plan of the most time speaks for its device.
        if (std::ranges::count(plans, plan.device, &Plan::device) > 0)
            continue;
        plan.ranks = recording.worldSize;
        plan.items.clear();
        for (const GroupingCalls& found : groupings) {
            if (!found.grouping.name.empty())
                plan.groupings.push_back(found.grouping);
            for (const PlanItem& item : planItemsOf(planDraftOf(found)))
                plan.items.emplace_back(item).grouping = found.grouping.name;
        }
        checkReplay(recording, plan);
        plans.push_back(std::move(plan));
    }
    return plans;
}

std::string noteOnBuckets(const Recording& recording, const Plan& plan)
{
    const bool onCpus = plan.device == DeviceKind::Cpu;
    std::size_t sizes = 0;
    const auto count = [&](const PlanDraft& draft) {
        for (const auto& entry : draft.sizes)
            sizes += entry.second.size();
    };
    if (plan.groupings.empty()) {
        count(planDraftsOf(recording)[{plan.ranks.value_or(0), onCpus}]);
    } else {
        for (const GroupingCalls& found : groupingsOf(recording, onCpus))
            count(planDraftOf(found));
    }
    if (sizes <= plan.items.size())
        return {};
    return fmt::format("The job has {}, so near ones share a bucket up to {}% wide. The plan measures the ends of each "
                       "bucket, and a comparison interpolates between them.",
                       formatCount(sizes, "size"), kBucketPercent);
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
