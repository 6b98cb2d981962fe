#include "core/bench/stages.h"

#include "core/base/error.h"
#include "core/bench/call.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ringfire::bench {
namespace {

/// Rounds with groups of one size, and what they measure.
struct StageLayout {
    std::vector<std::shared_ptr<const Round>> rounds;
    std::vector<PlanItem> items;
    bool hasGroups = true;
    int firstRound = 0;
};

std::vector<StageLayout> layoutsOfSplit(const Plan& plan, const std::vector<int>& hosts)
{
    std::map<std::size_t, StageLayout, std::greater<>> bySize;
    for (Round& round : roundsOf(plan, hosts)) {
        std::map<std::size_t, Round> parts;
        for (std::vector<int>& group : round)
            parts[group.size()].push_back(std::move(group));
        for (auto& [size, part] : parts)
            bySize[size].rounds.push_back(std::make_shared<const Round>(std::move(part)));
    }
    std::vector<StageLayout> layouts;
    int rounds = 0;
    for (auto& [size, layout] : bySize) {
        layout.items = plan.items;
        layout.firstRound = rounds;
        rounds += static_cast<int>(layout.rounds.size());
        layouts.push_back(std::move(layout));
    }
    return layouts;
}

std::shared_ptr<const Round> roundOfAll(std::size_t ranks)
{
    std::vector<int> all(ranks);
    std::iota(all.begin(), all.end(), 0);
    return std::make_shared<const Round>(1, all);
}

std::vector<StageLayout> layoutsOfGroupings(const Plan& plan, std::size_t ranks)
{
    std::vector<StageLayout> layouts;
    std::map<std::string, std::size_t> places;
    for (const PlanItem& item : plan.items) {
        const auto [place, isNew] = places.try_emplace(item.grouping, layouts.size());
        const Grouping* grouping = plan.groupingOf(item);
        if (isNew)
            layouts.push_back({{grouping ? std::make_shared<const Round>(grouping->groups) : roundOfAll(ranks)},
                               {},
                               grouping != nullptr});
        layouts[place->second].items.push_back(item);
    }
    return layouts;
}

std::vector<Tuning> forcedTuningsOf(const Plan& plan)
{
    const auto orAny = [](const std::vector<std::string>& names) {
        return names.empty() ? std::vector{std::string()} : names;
    };
    std::vector<Tuning> all;
    for (const std::string& algorithm : orAny(plan.algorithms)) {
        for (const std::string& protocol : orAny(plan.protocols))
            all.push_back({algorithm, protocol});
    }
    return all[0].isForced() ? all : std::vector<Tuning>();
}

/// The rows that NCCL would accept or refuse together. It has no algorithms for sends and receives.
std::map<std::tuple<CollectiveKind, DataType, Reduction>, std::vector<RunRow>>
tunableSeriesOf(const std::vector<RunRow>& rows)
{
    std::map<std::tuple<CollectiveKind, DataType, Reduction>, std::vector<RunRow>> series;
    for (const RunRow& row : rows) {
        if (isReducing(row.kind) || row.kind == CollectiveKind::AllGather || row.kind == CollectiveKind::Broadcast)
            series[{row.kind, row.type, row.reduction}].push_back(row);
    }
    return series;
}

void addStages(std::vector<Stage>& stages, const StageLayout& layout, std::vector<RunRow> rows, const Tuning& tuning)
{
    for (RunRow& row : rows) {
        row.tuning = tuning;
        row.groupSize = layout.hasGroups ? std::optional<int>(layout.rounds[0]->at(0).size()) : std::nullopt;
    }
    const std::size_t firstRow = stages.empty() ? 0 : stages.back().firstRow + stages.back().rows->size();
    const auto shared = std::make_shared<const std::vector<RunRow>>(std::move(rows));
    for (std::size_t i = 0; i < layout.rounds.size() && !shared->empty(); ++i)
        stages.push_back({layout.rounds[i], shared, firstRow, layout.firstRound + static_cast<int>(i), i == 0,
                          i + 1 == layout.rounds.size()});
}

} // namespace

std::vector<int> Stage::groupOfEach(int ranks) const
{
    std::vector<int> places(static_cast<std::size_t>(ranks), -1);
    for (std::size_t group = 0; group < groups->size(); ++group) {
        for (const int rank : (*groups)[group])
            places[static_cast<std::size_t>(rank)] = static_cast<int>(group);
    }
    return places;
}

std::vector<RunRow> rowsOf(const Plan& plan, const std::vector<PlanItem>& items, int ranks)
{
    const int replays = plan.replays.value_or(0);
    const auto keyOf = [](const RunRow& row) {
        return std::tie(row.kind, row.type, row.bytes, row.reduction, row.root);
    };
    std::vector<RunRow> rows;
    for (const PlanItem& item : items) {
        const Call call{item.kind, item.type, item.countFor(ranks), false, 0, ranks};
        RunRow row{item.kind, item.type, static_cast<Bytes>(call.bytes()), call.count};
        row.perReplay = replays > 0 ? plan.perGraph.value_or(plan.iterations) : plan.iterations;
        row.replays = std::max(replays, 1);
        row.reduction = isReducing(item.kind) ? item.reduction : Reduction::Sum;
        row.root = isRooted(item.kind) ? item.root : 0;
        row.grouping = item.grouping;
        if (row.root >= ranks)
            throw Error(
                fmt::format("the root is {}, and must be below {}, the number of ranks in a group", row.root, ranks));
        if ((!rows.empty() && keyOf(rows.back()) == keyOf(row))
            || (call.count == 0 && item.kind != CollectiveKind::Barrier))
            continue;
        // Eager launches come first: NCCL connects peers on first use, which it must not do under capture.
        rows.push_back(row);
        if (replays > 0 && plan.device == DeviceKind::Cuda)
            rows.emplace_back(row).captured = true;
    }
    return rows;
}

std::vector<Stage> stagesOf(const Plan& plan, const std::vector<int>& hosts)
{
    if (plan.overhead)
        return {{roundOfAll(hosts.size()), std::make_shared<const std::vector<RunRow>>()}};
    std::vector<Stage> stages;
    int size = 0;
    for (const StageLayout& layout :
         plan.split == Split::None ? layoutsOfGroupings(plan, hosts.size()) : layoutsOfSplit(plan, hosts)) {
        size = static_cast<int>(layout.rounds[0]->at(0).size());
        const std::vector<RunRow> rows = rowsOf(plan, layout.items, size);
        addStages(stages, layout, rows, {});
        // A single rank uses no algorithm.
        for (const auto& series : tunableSeriesOf(size > 1 ? rows : std::vector<RunRow>())) {
            for (const Tuning& tuning : forcedTuningsOf(plan))
                addStages(stages, layout, series.second, tuning);
        }
    }
    if (stages.empty())
        throw Error(fmt::format("every size rounds down to nothing on {} ranks. Raise the sizes", size));
    if (!forcedTuningsOf(plan).empty() && std::ranges::none_of(stages, &Tuning::isForced, &Stage::tuning))
        throw Error(
            "--algo and --proto need several ranks, and one of all_reduce, all_gather, reduce_scatter, broadcast "
            "and reduce");
    return stages;
}

std::size_t dropWhatDoesNotFit(Plan& plan, Bytes largest)
{
    const auto isTooLarge = [&](const PlanItem& item) { return largest > 0 && item.bytes > largest; };
    return std::ranges::all_of(plan.items, isTooLarge) ? 0 : std::erase_if(plan.items, isTooLarge);
}

} // namespace ringfire::bench
