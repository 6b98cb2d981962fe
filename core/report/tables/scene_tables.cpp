#include "core/report/tables/scene_tables.h"

#include "core/analysis/flame/evidence.h"
#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/model/short_name.h"
#include "core/table/table_of.h"

#include <algorithm>

namespace ringfire {
namespace {

/// A weight with its share of the scene's total, in words and as a bar.
template <typename Row>
auto addWeightAndShare(TableOf<Row>& table, const char* title, const Scene& scene, auto weight)
{
    return table.addShown(title, quantityOf(scene.unit()), weight)
        .words([&scene, weight](const Row& row) { return scene.withShare(std::invoke(weight, row)); })
        .bar([&scene, weight](const Row& row) { return shareOf(std::invoke(weight, row), scene.totals->total); });
}

/// The short names of a stack's innermost frames, from the inside out.
std::vector<std::string> innermostNames(const Scene& scene, ShownNodeId node)
{
    constexpr std::size_t kMostFrames = 12;
    const std::vector<FrameId> stack = scene.stackOf(node);
    std::vector<std::string> names;
    for (auto id = stack.rbegin(); id != stack.rend() && names.size() < kMostFrames; ++id) {
        const Frame frame = scene.capture().frames[*id];
        names.push_back(elideMiddle(shortName({frame.name, {}, frame.kind}), 60));
    }
    return names;
}

} // namespace

std::vector<FrameId> topFramesOf(const Scene& scene)
{
    std::vector<FrameId> frames = scene.search->topFrames;
    std::ranges::sort(frames, std::greater(), [&](FrameId frame) {
        const FrameTotal& total = (*scene.frameTotals)[frame];
        return std::tuple(total.self, total.total, frame);
    });
    return frames;
}

Table topFrameTable(const std::shared_ptr<const Scene>& owner, std::vector<FrameId> frames)
{
    const Scene& scene = *owner;
    const auto total = [&scene](FrameId frame) { return (*scene.frameTotals)[frame].total; };
    // A frame's mix is slow to work out, and is read for every part of two cells.
    const auto mixes = std::make_shared<std::map<FrameId, Mix>>();
    const auto mixOf = [&scene, mixes](FrameId frame) -> const Mix& {
        Mix& mix = (*mixes)[frame];
        if (mix.empty())
            mix = byDomain(scene.mix->of(scene.frameTotals->stacksOf(frame)), *scene.verdicts);
        return mix;
    };
    const auto domain = [&scene, mixOf](FrameId frame) {
        return std::string(scene.verdicts->domainName(mixOf(frame)[0].rule));
    };
    const auto domainAndShare = [=](FrameId frame) {
        const Mix& mix = mixOf(frame);
        return mix.size() > 1 ? domain(frame) + ' ' + formatShare(mix[0].weight, total(frame)) : domain(frame);
    };

    TableOf<FrameId> table("frames", std::move(frames), owner);
    const auto self = [&scene](FrameId frame) { return (*scene.frameTotals)[frame].self; };
    const auto calls = [&scene](FrameId frame) { return (*scene.frameCalls)[toIndex(frame)]; };
    table
        .addShown(scene.request.search.empty() ? "Top frames" : "Top frames that the search finds", Quantity::Text,
                  [&scene](FrameId frame) { return shortName(scene.capture().frames[frame]); })
        .tip([&scene](FrameId frame) { return writeFrame(scene.capture().frames[frame]); });
    table.addShown("Domain", Quantity::Text, domain).words(domainAndShare).swatch(domain);
    table
        .addShown("Rule", Quantity::Text,
                  [&scene, mixOf](FrameId frame) -> std::string {
                      const RuleIndex rule = mixOf(frame)[0].rule;
                      return rule == scene.verdicts->noRule() ? "no rule" : scene.rules().rules[rule].id;
                  })
        .stress([](FrameId) { return Stress::Faint; });
    table
        .addShown("Calls", Quantity::Count,
                  [=](FrameId frame) { return calls(frame).count > 0 ? Cell(calls(frame).count) : Cell(); })
        .unknown("–")
        .tip([=](FrameId frame) {
            const std::optional<Nanos> mean = calls(frame).mean();
            return mean ? "A call lasts " + formatTime(*mean) + " on average" : "No call is recorded";
        });
    table.addShown("Total", quantityOf(scene.unit()), total)
        .help("With all that the frame calls")
        .tip([=, &scene](FrameId frame) { return scene.withShare(total(frame)); });
    table.addShown("Self", quantityOf(scene.unit()), self).help("Without what the frame calls");
    table
        .addShown("Share", Quantity::Number,
                  [=, &scene](FrameId frame) { return shareOf(self(frame), scene.totals->total); })
        .words([=, &scene](FrameId frame) { return formatShare(self(frame), scene.totals->total); })
        .help("Self, as a share of everything")
        .stress([](FrameId) { return Stress::Faint; });
    for (Column& column : table.columns) {
        if (!column.tip)
            column.tip = [whole = column](std::size_t row) { return whole.text(row); };
    }
    table.whenEmpty = scene.totals->total > 0 ? "No frame matches." : "This view is empty.";
    return table;
}

Table frameWeightTable(const std::shared_ptr<const Scene>& owner, std::vector<FrameId> frames)
{
    const Scene& scene = *owner;
    const auto total = [&scene](FrameId frame) { return (*scene.frameTotals)[frame].total; };
    TableOf<FrameId> table("frames", std::move(frames), owner);
    table.addShown("Frame", Quantity::Text, [&scene](FrameId frame) { return scene.capture().frames[frame].name; })
        .tip([&scene](FrameId frame) { return writeFrame(scene.capture().frames[frame]); });
    table
        .addShown("Total", quantityOf(scene.unit()),
                  [=](FrameId frame) { return total(frame) > 0 ? Cell(total(frame)) : Cell(); })
        .unknown("–")
        .tip([=](FrameId frame) { return total(frame) > 0 ? "" : "Not in the graph as it is now filtered"; });
    return table;
}

Table unknownStackTree(const std::shared_ptr<const Scene>& owner, const std::vector<UnknownGroup>& groups)
{
    struct Row {
        std::string name, tip;
        Weight weight = 0;
        std::size_t depth = 0;
        Stress stress = Stress::None;
    };
    const Scene& scene = *owner;
    std::vector<Row> rows;
    for (const UnknownGroup& group : groups) {
        const Frame frame = scene.capture().frames[group.frame];
        rows.push_back({shortName(frame), writeFrame(frame), group.covers});
        if (group.isLastResort) {
            rows.back().name += "  (too general for a rule)";
            rows.back().stress = Stress::Faint;
        }
        for (const ShownNodeId node : group.stacks) {
            const std::vector<std::string> names = innermostNames(scene, node);
            rows.push_back({join(names, "  ←  "), join(names, " ← "), (*scene.weights)[toIndex(node)], 1});
        }
    }
    TableOf<Row> table("unknown", std::move(rows), owner);
    table.addShown("Proposed frame, and its heaviest stacks", Quantity::Text, &Row::name)
        .tip(&Row::tip)
        .stress(&Row::stress);
    addWeightAndShare(table, "Covers", scene, &Row::weight);
    table.depth = table.byRow(&Row::depth);
    return table;
}

} // namespace ringfire
