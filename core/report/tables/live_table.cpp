#include "core/report/tables/live_table.h"

#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/model/frame_view.h"
#include "core/model/short_name.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

constexpr std::array kLiveGroupingTitles{"Line", "Domain", "Annotation", "Compile context"};

std::string liveGroupTip(const LiveListing& live, const LiveGroup& group)
{
    std::vector lines{printable(group.label)};
    if (live.grouping == LiveGrouping::Line) {
        const SiteId site = live.view.device->allocations[group.allocations.front()].site;
        lines.push_back(printable(placeOf(live.view.frameOf(live.lines->of(site).site))));
    }
    lines.push_back(fmt::format("{} bytes ({}) in {}", formatCount(group.bytes), formatShare(group.bytes, live.bytes()),
                                formatCount(group.allocations.size(), "allocation")));
    lines.push_back(group.describeSizes());
    std::erase(lines, "");
    return join(lines, "\n");
}

std::string lifetimeText(const DeviceMemory& device, const Allocation& allocation)
{
    const auto when = [&](Moment moment) {
        if (device.times.empty())
            return "event " + formatCount(moment);
        return formatTime(device.times[moment] - device.times[0]);
    };
    const std::string start = allocation.start == 0 ? "from before the recording" : "from " + when(allocation.start);
    const std::string end = allocation.end == kNever ? "never freed" : "freed at " + when(allocation.end);
    return start + ", " + end;
}

std::string addressText(const Allocation& allocation)
{
    return allocation.address == 0 ? "address unknown" : fmt::format("{:#x}", allocation.address);
}

std::vector<Frame> shownFramesOf(const LiveListing& live, SiteId site)
{
    std::vector<Frame> frames = live.view.stackOf(site);
    std::erase_if(frames, [&](const Frame& frame) { return !isShown(frame, live.frames); });
    std::ranges::reverse(frames);
    return frames;
}

/// The interpreter's own functions, and the two through which every module is called.
bool onlyPassesOn(const Frame& frame)
{
    if (frame.kind == FrameKind::Python)
        return frame.name == "_call_impl" || frame.name == "_wrapped_call_impl";
    constexpr auto kPrefixes =
        std::to_array<std::string_view>({"Py", "_Py", "method_vectorcall", "slot_tp_", "cfunction_", "do_call_core",
                                         "pymain_", "pyrun_", "run_mod", "run_eval_", "builtin_exec"});
    return frame.kind == FrameKind::Native
        && (contains(frame.file, "/Objects/") || contains(frame.file, "/Python/")
            || std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return frame.name.starts_with(prefix); }));
}

/// A frame, or the head of a run of frames that is folded.
struct StackLine {
    Frame frame;
    std::size_t folded = 0;
    std::size_t depth = 0;
};

std::vector<StackLine> foldedStack(const std::vector<Frame>& frames)
{
    std::vector<StackLine> lines;
    for (auto first = frames.begin(); first != frames.end();) {
        const auto end = std::max(std::find_if_not(first, frames.end(), onlyPassesOn), std::next(first));
        const auto length = static_cast<std::size_t>(end - first);
        if (length > 1)
            lines.push_back({.folded = length});
        for (; first != end; ++first)
            lines.push_back({.frame = *first, .depth = length > 1 ? 1U : 0U});
    }
    return lines;
}

Table liveFrameTable(const std::shared_ptr<const LiveListing>& listing, SiteId site)
{
    const auto name = [](const StackLine& line) {
        if (line.folded > 0)
            return formatCount(line.folded, "interpreter and wrapper frame");
        return line.frame.kind == FrameKind::Python ? std::string(line.frame.name) : shortName(line.frame);
    };
    const auto place = [](const StackLine& line) {
        return placeOf({line.frame.name, baseName(line.frame.file), line.frame.kind, line.frame.line});
    };
    const auto written = [](const StackLine& line) { return line.folded > 0 ? "" : writeFrame(line.frame); };
    const auto stress = [](const StackLine& line) { return line.folded > 0 ? Stress::Faint : Stress::None; };
    TableOf<StackLine> table("frames", foldedStack(shownFramesOf(*listing, site)), listing);
    table.addShown("Frame", Quantity::Text, name).tip(written).stress(stress);
    table.addShown("Place", Quantity::Text, place).tip(written);
    table.depth = table.byRow(&StackLine::depth);
    return table;
}

Table liveAllocationTable(const std::shared_ptr<const LiveListing>& listing, const LiveGroup& group)
{
    const LiveListing& live = *listing;
    const std::vector<Allocation>& all = live.view.device->allocations;
    const auto name = [&live, &all](std::uint32_t at) {
        return live.grouping == LiveGrouping::Line ? addressText(all[at]) : live.lines->label(all[at].site);
    };
    const auto lifetime = [&live, &all](std::uint32_t at) { return lifetimeText(*live.view.device, all[at]); };
    const auto domain = [&live, &all](std::uint32_t at) {
        return live.view.verdicts->domains()[live.view.domainOf(all[at].site)];
    };
    const auto tip = [&all](std::uint32_t at) {
        return fmt::format("{} bytes, {}", formatCount(all[at].size), addressText(all[at]));
    };
    TableOf<std::uint32_t> table("allocations", group.allocations, listing);
    table.addShown("Allocation", Quantity::Text, name).tip(tip);
    table.addShown("Lifetime", Quantity::Text, lifetime).tip(tip);
    table.addShown("Size", Quantity::Size, [&all](std::uint32_t at) { return all[at].size; }).tip(tip);
    table.addShown("Domain", Quantity::Text, domain).swatch(domain).tip(domain);

    // A group can have a million allocations, from a few sites.
    const auto framesShown = std::make_shared<std::map<SiteId, bool>>();
    for (const std::uint32_t at : group.allocations) {
        if (!framesShown->contains(all[at].site))
            framesShown->emplace(all[at].site, !shownFramesOf(live, all[at].site).empty());
    }
    table.hasDetails = table.byRow([framesShown, &all](std::uint32_t at) { return framesShown->at(all[at].site); });
    table.details = table.byRow([listing, &all](std::uint32_t at) { return liveFrameTable(listing, all[at].site); });
    return table;
}

} // namespace

Table liveGroupTable(const std::shared_ptr<const LiveListing>& listing)
{
    const std::vector<std::string>& domains = listing->view.verdicts->domains();
    const auto domain = [&domains](const LiveGroup& group) {
        return group.allocations.empty() ? Cell() : Cell(domains[group.domain]);
    };
    const auto sizeJson = [](SizeCount entry) { return jsonObject({{"count", entry.count}, {"size", entry.size}}); };
    TableOf<LiveGroup> table("groups", listing->groups, listing);
    table.add("label", kLiveGroupingTitles[toIndex(listing->grouping)], Quantity::Text, &LiveGroup::label).longest(70);
    table.add("bytes", "Size", Quantity::Size, &LiveGroup::bytes);
    table.addShare("Share", &LiveGroup::bytes, listing->bytes());
    table.addData("count", [](const LiveGroup& group) { return group.allocations.size(); });
    table.add("domain", "Main domain", Quantity::Text, domain).unknown("");
    table.addShown("Allocations", Quantity::Text, &LiveGroup::describeSizes);
    table.addData("sizes", [=](const LiveGroup& group) { return jsonArrayOf(group.sizes, sizeJson); });
    return table;
}

Table liveTree(const std::shared_ptr<const LiveListing>& listing)
{
    const LiveListing& live = *listing;
    const auto tip = [&live](const LiveGroup& group) { return liveGroupTip(live, group); };
    const auto share = [&live](const LiveGroup& group) { return shareOf(group.bytes, live.bytes()); };
    const auto domain = [&live](const LiveGroup& group) { return live.view.verdicts->domains()[group.domain]; };
    TableOf<LiveGroup> table("groups", live.groups, listing);
    table.addShown(kLiveGroupingTitles[toIndex(live.grouping)], Quantity::Text, &LiveGroup::label).tip(tip);
    table.addShown("Allocations", Quantity::Text, &LiveGroup::describeSizes).tip(tip);
    table.addShown("Size", Quantity::Size, &LiveGroup::bytes).bar(share).tip(tip);
    table.addShown("Domain", Quantity::Text, domain)
        .words([=](const LiveGroup& group) { return domain(group) + (group.mixesDomains ? " +" : ""); })
        .tip([=](const LiveGroup& group) { return (group.mixesDomains ? "Mostly " : "") + domain(group); })
        .swatch(domain);
    table.hasDetails = table.byRow([](const LiveGroup& group) { return !group.allocations.empty(); });
    table.details = table.byRow([listing](const LiveGroup& group) { return liveAllocationTable(listing, group); });
    return table;
}

} // namespace ringfire
