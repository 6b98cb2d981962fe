#include "core/report/memory_report.h"

#include "core/analysis/memory/memory_advice.h"
#include "core/analysis/memory/memory_growth.h"
#include "core/analysis/metrics/memory_metrics.h"
#include "core/model/frame_text.h"
#include "core/report/summary.h"
#include "core/report/tables/live_table.h"
#include "core/table/json.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

struct RankMemoryFacts {
    DeviceView view;
    SourceLines lines;
    std::vector<OomDetails> ooms;
    std::vector<Growth> growth;
};

struct MemoryFacts {
    std::vector<RankMemoryFacts> ranks;
    Totals peak, dynamicPeak, allocated, allocationCounts;
    StacklessBytes stackless;
    std::vector<std::string> advice;
    LiveListing live;
};

MemoryFacts gatherMemoryFacts(const SceneRequest& request, LiveGrouping grouping, const Progress& progress)
{
    const Capture& capture = *request.capture;
    const auto verdicts = std::make_shared<const Verdicts>(request.rules, capture.frames, capture.tree, progress);
    const std::vector<DeviceView> views = deviceViews(request.capture, verdicts, request.filter);
    MemoryFacts facts;
    Weights dynamic(capture.tree.size());
    Weights counts(capture.tree.size());
    for (const DeviceView& view : views) {
        facts.ranks.push_back(
            {view, SourceLines(view), oomDetails(*view.device, progress), findGrowth(view, progress)});
        accumulateDynamicPeak(view.memory(), *view.device, dynamic);
        for (const Allocation& allocation : view.device->allocations)
            counts[toIndex(view.memory().nodeOf(allocation.site))] += allocation.start > 0 ? 1 : 0;
    }
    const Weights peak = weigh(capture, Metric::PeakBytes, request.filter, progress);
    const Weights allocated = weigh(capture, Metric::AllocatedBytes, request.filter, progress);
    facts.peak = sumTotals(capture.tree, peak, *verdicts);
    facts.dynamicPeak = sumTotals(capture.tree, dynamic, *verdicts);
    facts.allocated = sumTotals(capture.tree, allocated, *verdicts);
    facts.allocationCounts = sumTotals(capture.tree, counts, *verdicts);
    facts.stackless = stacklessBytes(capture, peak);
    facts.advice = adviceOnStacks(capture, peak);

    LiveListing& live = facts.live;
    live.view = mostPressed(views);
    live.lines = std::make_shared<const SourceLines>(live.view);
    live.moment = momentOf(live.view.rank(), *live.view.device, request.metric, request.filter).value_or(0);
    live.grouping = grouping;
    live.groups = liveGroups(live.view, *live.lines, live.moment, grouping, progress);
    return facts;
}

std::string sizeText(Bytes bytes)
{
    return formatWeight(bytes, Unit::Size);
}

Cell timeOfMoment(const DeviceMemory& device, Moment moment)
{
    return device.times.empty() ? Cell() : Cell(device.times[moment] - device.times[0]);
}

Cell stackJson(const DeviceView& view, SiteId site)
{
    return jsonArrayOf(view.stackOf(site), [](const Frame& frame) { return writeFrame(frame); });
}

Cell mostReserved(const DeviceView& view)
{
    if (view.device->reserved.empty())
        return {};
    return std::ranges::max(view.device->reserved, {}, &ReservedChange::bytes).bytes;
}

TableOf<DeviceView> deviceTable(std::vector<DeviceView> views)
{
    TableOf<DeviceView> table("ranks", std::move(views));
    table.addShown("Device", Quantity::Text, &DeviceView::label);
    table.addData("rank", [](const DeviceView& view) { return view.rank().number; });
    table.addData("device", [](const DeviceView& view) { return view.device->number; });
    table.addData("devices",
                  [](const DeviceView& view) { return jsonArrayOf(deviceNumbers(*view.capture, view.rankIndex)); });
    table.add("events", "Events", Quantity::Count, [](const DeviceView& view) { return view.device->lastMoment(); });
    table.add("peak_bytes", "Peak", Quantity::Size,
              [](const DeviceView& view) { return view.device->live[view.device->peak]; });
    table.addData("peak_moment", [](const DeviceView& view) { return view.device->peak; });
    table.addData("peak_time_ns", [](const DeviceView& view) { return timeOfMoment(*view.device, view.device->peak); });
    table.add("reserved_peak_bytes", "Peak reserved", Quantity::Size, mostReserved).unknown("unknown");
    table.addShown("OOMs", Quantity::Number, [](const DeviceView& view) { return view.device->ooms.size(); });
    return table;
}

/// With the devices that the totals leave out.
Table everyDeviceTable(const MemoryFacts& facts)
{
    std::vector<DeviceView> views;
    std::vector<bool> isCounted;
    for (const RankMemoryFacts& rank : facts.ranks) {
        for (const DeviceMemory& device : rank.view.memory().devices) {
            views.push_back(rank.view);
            views.back().device = &device;
            isCounted.push_back(&device == rank.view.device);
        }
    }
    Table table = deviceTable(std::move(views)).select({"Device", "Peak", "Peak reserved", "Events", "OOMs"});
    const auto remark = [isCounted](std::size_t row) {
        return isCounted[row] ? "" : "not in the totals; choose it with --device";
    };
    table.columns.push_back({.title = kUntitled, .read = remark});
    return table;
}

Cell oomJson(const DeviceView& view, const OomDetails& details)
{
    return jsonObject({{"rank", view.rank().number},
                       {"moment", details.oom.moment},
                       {"time_ns", timeOfMoment(*view.device, details.oom.moment)},
                       {"size", details.oom.size},
                       {"device_free", details.oom.deviceFree},
                       {"live_bytes", details.space.live},
                       {"reserved_bytes", details.space.reserved},
                       {"reserved_unused_bytes", details.space.unused},
                       {"private_pool_unused_bytes", details.space.unusedInPrivatePools},
                       {"largest_free_block", details.space.largestFreeBlock},
                       {"advice", textOrUnknown(adviceOnOom(*view.device, details))},
                       {"stack", stackJson(view, details.oom.site)}});
}

Cell growthJson(const RankMemoryFacts& rank, const Growth& growth)
{
    const DeviceView& view = rank.view;
    return jsonObject({{"rank", view.rank().number},
                       {"line", rank.lines.label(growth.site)},
                       {"domain", view.verdicts->domains()[view.domainOf(growth.site)]},
                       {"bytes", growth.bytes},
                       {"steps", growth.steps},
                       {"of_steps", growth.ofSteps},
                       {"steps_inferred", growth.stepsInferred},
                       {"stack", stackJson(view, growth.site)}});
}

Cell liveJson(const LiveListing& live, const Table& groups)
{
    return jsonObject({{"rank", live.view.rank().number},
                       {"moment", live.moment},
                       {"time_ns", timeOfMoment(*live.view.device, live.moment)},
                       {"bytes", live.bytes()},
                       {"by", kLiveGroupingNames[toIndex(live.grouping)]},
                       {"group_count", live.groups.size()},
                       groups});
}

Cell memoryJson(const MemoryFacts& facts, const Table& groups)
{
    const DeviceView& listed = facts.live.view;
    std::optional<int> sharedDevice = listed.device->number;
    std::optional<Bytes> staticBytes;
    std::vector<DeviceView> views;
    std::vector<Cell> ooms;
    std::vector<Cell> growing;
    for (const RankMemoryFacts& rank : facts.ranks) {
        views.push_back(rank.view);
        if (rank.view.device->number != sharedDevice)
            sharedDevice.reset();
        if (rank.view.device->staticBytes)
            staticBytes = staticBytes.value_or(0) + *rank.view.device->staticBytes;
        for (const OomDetails& details : rank.ooms)
            ooms.push_back(oomJson(rank.view, details));
        for (const Growth& growth : rank.growth)
            growing.push_back(growthJson(rank, growth));
    }
    return jsonObject({{"capture", listed.capture->name},
                       {"rule_set", listed.verdicts->rules().name},
                       {"device", sharedDevice},
                       {"peak_bytes", facts.peak.total},
                       {"domains", domainsJson(facts.peak)},
                       {"older_bytes", facts.stackless.older},
                       {"inferred_bytes", facts.stackless.inferred},
                       {"empty_stack_bytes", facts.stackless.emptyStack},
                       {"dynamic_peak_bytes", facts.dynamicPeak.total},
                       {"dynamic_domains", domainsJson(facts.dynamicPeak)},
                       {"static_bytes", staticBytes},
                       {"allocated_bytes", facts.allocated.total},
                       {"allocated_domains", domainsJson(facts.allocated)},
                       {"allocation_counts", domainsJson(facts.allocationCounts)},
                       deviceTable(std::move(views)),
                       {"ooms", jsonArray(ooms)},
                       {"growth", jsonArray(growing)},
                       {"live", liveJson(facts.live, groups)},
                       {"advice", jsonArrayOf(facts.advice)},
                       problemTable(listed.capture->problems)});
}

std::string peakHeadline(const MemoryFacts& facts)
{
    const DeviceView& listed = facts.live.view;
    const std::string peak = sizeText(facts.peak.total);
    const std::string what = facts.ranks.size() > 1
        ? fmt::format("the peaks of {} add up to {}", formatCount(facts.ranks.size(), "rank"), peak)
        : fmt::format("{}: a peak of {} at {}", listed.label(), peak, listed.device->describe(listed.device->peak));
    return fmt::format("{}: {}, by the {} rules", listed.capture->name, what, listed.verdicts->rules().name);
}

std::vector<std::string> memoryFindingLines(const MemoryFacts& facts)
{
    constexpr std::size_t kMostOfAKind = 5;
    std::vector<std::string> lines;
    for (const RankMemoryFacts& rank : facts.ranks) {
        const DeviceMemory& device = *rank.view.device;
        const std::string where = facts.ranks.size() > 1 ? " on " + rank.view.rank().label() : "";
        for (const OomDetails& details : std::span(rank.ooms).last(std::min(rank.ooms.size(), kMostOfAKind))) {
            const SiteId site = details.oom.site;
            lines.push_back(fmt::format("Out of memory{} at {}{}: {}.", where, device.describe(details.oom.moment),
                                        site == kRootSite ? "" : ", " + rank.lines.label(site), details.describe()));
            if (const std::string advice = adviceOnOom(device, details); !advice.empty())
                lines.push_back("  " + advice);
        }
        for (const Growth& growth : std::span(rank.growth).first(std::min(rank.growth.size(), kMostOfAKind)))
            lines.push_back(fmt::format("Growing{}: {} {}.", where, rank.lines.label(growth.site), growth.describe()));
        if (std::max(rank.ooms.size(), rank.growth.size()) > kMostOfAKind)
            lines.emplace_back("There are more; --json lists them all.");
    }
    lines.insert(lines.end(), facts.advice.begin(), facts.advice.end());
    return lines;
}

/// The groups past `most` become one, which lists no allocations.
LiveListing withRestAsOneGroup(LiveListing live, std::size_t most)
{
    if (live.groups.size() <= most)
        return live;
    LiveGroup rest{fmt::format("{} more", live.groups.size() - most), live.bytes()};
    live.groups.resize(most);
    for (const LiveGroup& group : live.groups)
        rest.bytes -= group.bytes;
    live.groups.push_back(rest);
    return live;
}

} // namespace

Report memoryReport(const SceneRequest& request, LiveGrouping grouping, std::size_t mostGroups,
                    const Progress& progress)
{
    const auto facts = std::make_shared<const MemoryFacts>(gatherMemoryFacts(request, grouping, progress));
    const LiveListing& live = facts->live;
    const Table groups = liveGroupTable({facts, &live}).first(mostGroups);

    Report report{.csv = groups.select({"label", "bytes", "count", "domain"})};
    report.csv.column("label").key = kLiveGroupingNames[toIndex(grouping)];
    report.csv.columns.back().key = "mostly";
    report.json = [facts, groups] { return memoryJson(*facts, groups); };
    report.say({peakHeadline(*facts)});
    report.add(domainTable(facts->peak, Unit::Size));
    if (facts->dynamicPeak.total > 0 && facts->dynamicPeak.total != facts->peak.total)
        report.say(
            {fmt::format("Counting only what was allocated during the recording, as Mosaic does, the peak is {}.",
                         sizeText(facts->dynamicPeak.total))});
    report.add(everyDeviceTable(*facts));
    report.say(memoryFindingLines(*facts));
    report.say({fmt::format("Live on {} at {}: {}", live.view.label(), live.view.device->describe(live.moment),
                            sizeText(live.bytes()))});
    report.add(liveGroupTable(std::make_shared<const LiveListing>(withRestAsOneGroup(live, mostGroups))));
    return report;
}

} // namespace ringfire
