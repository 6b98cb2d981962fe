#include "core/report/summary.h"

#include "core/analysis/job/step_time.h"
#include "core/base/text.h"
#include "core/model/short_name.h"
#include "core/table/json.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

Table ruleTotalsTable(const std::shared_ptr<const Scene>& owner, std::vector<RuleIndex> rules)
{
    const Scene& scene = *owner;
    const Quantity weight = quantityOf(scene.unit());
    TableOf<RuleIndex> table("rules", std::move(rules), owner);
    table.add("id", "Rule", Quantity::Text, [&scene](RuleIndex rule) { return scene.rules().rules[rule].id; });
    table.add("domain", "Domain", Quantity::Text,
              [&scene](RuleIndex rule) { return scene.rules().rules[rule].domain; });
    table.add("matched", "Matched", weight, [&scene](RuleIndex rule) { return scene.totals->rules[rule].matched; });
    table.add("won", "Won", weight, [&scene](RuleIndex rule) { return scene.totals->rules[rule].won; });
    table.addShown(kUntitled, Quantity::Text, [&scene](RuleIndex rule) -> std::string {
        if (!scene.totals->rules[rule].isShadowed())
            return {};
        const RuleIndex taker = takersOf(rule, scene.capture().tree, *scene.weights, *scene.verdicts)[0].rule;
        return "shadowed by " + scene.rules().rules[taker].id;
    });
    return table;
}

/// The domain with most of a frame's self weight.
std::string mainSelfDomain(const Scene& scene, FrameId frame)
{
    const Flame& flame = *scene.flame;
    std::vector<StackRange> endingHere;
    for (std::size_t box = 1; box < flame.tree().size(); ++box) {
        if (flame.tree().frame(toId<BoxId>(box)) == frame)
            endingHere.push_back({flame.firstStack(toId<BoxId>(box)), flame.firstStack(toId<BoxId>(box + 1))});
    }
    return std::string(scene.verdicts->domainName(byDomain(scene.mix->of(endingHere), *scene.verdicts)[0].rule));
}

Table selfWeightTable(const std::shared_ptr<const Scene>& owner)
{
    constexpr std::size_t kRows = 10;
    const Scene& scene = *owner;
    const auto self = [&scene](FrameId frame) { return (*scene.frameTotals)[frame].self; };
    std::vector<FrameId> frames = scene.search->topFrames;
    std::erase_if(frames, [&](FrameId frame) { return self(frame) <= 0; });
    std::ranges::stable_sort(frames, std::greater(), self);
    const auto name = [&scene](FrameId frame) { return shortName(scene.capture().frames[frame]); };

    TableOf<FrameId> table("frames", std::move(frames), owner);
    table.addShown("Top frames", Quantity::Text, name).longest(70);
    table.addShown("Self", quantityOf(scene.unit()), self);
    table.addShare("Share", self, scene.totals->total);
    table.addShown("Main domain", Quantity::Text, [&scene](FrameId frame) { return mainSelfDomain(scene, frame); });
    return table.first(kRows);
}

Cell summedRanksJson(const Scene& scene)
{
    std::vector<Cell> numbers;
    for (std::size_t rank = 0; rank < scene.capture().ranks.size(); ++rank) {
        if (scene.request.filter.rank.value_or(rank) == rank)
            numbers.emplace_back(scene.capture().ranks[rank].number);
    }
    return jsonArray(numbers);
}

} // namespace

Table problemTable(std::vector<Problem> problems)
{
    TableOf<Problem> table("problems", std::move(problems));
    table.add("kind", "Kind", Quantity::Text, [](const Problem& problem) { return problemName(problem.kind); });
    table.add("count", "Count", Quantity::Count, &Problem::count);
    table.addData("message", &Problem::message);
    table.add("file", "File", Quantity::Text, &Problem::file).words([](const Problem& problem) {
        return std::string(baseName(problem.file));
    });
    table.addData("severity", [](const Problem& problem) { return isDamage(problem.kind) ? "warning" : "note"; });
    table.addShown("First at", Quantity::Text, [](const Problem& problem) { return problem.first.text(); });
    table.addShown("What was done", Quantity::Text, &Problem::explanation);
    for (Column& column : table.columns)
        column.tip = table.byRow(&Problem::message);
    return table;
}

TableOf<DomainTotal> domainTable(const Totals& totals, Unit unit)
{
    constexpr std::array kTitles{"Time", "Size", "Samples"};
    TableOf<DomainTotal> table("domains", std::vector(totals.domains));
    table.add("domain", "Domain", Quantity::Text, &DomainTotal::name);
    table.add("weight", kTitles[toIndex(unit)], quantityOf(unit), &DomainTotal::weight);
    table.addShare("Share", &DomainTotal::weight, totals.total);
    return table;
}

Cell domainsJson(const Totals& totals)
{
    std::vector<JsonField> fields;
    fields.reserve(totals.domains.size());
    for (const DomainTotal& domain : totals.domains)
        fields.emplace_back(domain.name, domain.weight);
    return jsonObject(fields);
}

Report summaryReport(const std::shared_ptr<const Scene>& scene)
{
    const std::string_view metric = infoOf(scene->request.metric).name;
    const std::string_view unit = unitName(scene->unit());
    TableOf<DomainTotal> domains = domainTable(*scene->totals, scene->unit());
    domains.addData("unit", [unit](const DomainTotal&) { return unit; });
    domains.addData("metric", [metric](const DomainTotal&) { return metric; });
    std::vector<RuleIndex> allRules;
    std::vector<RuleIndex> matching;
    for (RuleIndex rule = 0; rule < scene->verdicts->noRule(); ++rule) {
        allRules.push_back(rule);
        if (scene->totals->rules[rule].matched > 0)
            matching.push_back(rule);
    }

    Report report{.csv = domains};
    const std::optional<StepTime> step = stepTimeOf(*scene->request.capture, scene->request.filter, Progress());
    std::vector opening{fmt::format("{}: {}: {}, by the {} rules", scene->capture().name, scene->describe(),
                                    formatWeight(scene->totals->total, scene->unit()), scene->rules().name)};
    if (step)
        opening.push_back(fmt::format("A step takes {}.", step->describe()));
    report.say(opening);
    report.add(domains);
    if (!scene->advice.empty())
        report.say({scene->advice});
    if (!matching.empty())
        report.add(ruleTotalsTable(scene, matching));
    report.add(selfWeightTable(scene));
    report.json = [=] {
        return jsonObject({{"capture", scene->capture().name},
                           {"metric", metric},
                           {"unit", unit},
                           {"total", scene->totals->total},
                           {"step_ns", step ? Cell(step->median) : Cell()},
                           {"step_deviation_ns", step ? Cell(step->deviation) : Cell()},
                           {"steps_inferred", step ? Cell(step->inferred) : Cell()},
                           {"domains", domainsJson(*scene->totals)},
                           {"rule_set", scene->rules().name},
                           ruleTotalsTable(scene, allRules),
                           {"ranks", summedRanksJson(*scene)},
                           problemTable(scene->capture().problems)});
    };
    return report;
}

} // namespace ringfire
