#include "core/report/diff_report.h"

#include "core/base/text.h"
#include "core/report/summary.h"
#include "core/report/tables/diff_tables.h"
#include "core/table/json.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

constexpr std::array kVerdictWords{"Faster", "Slower", "No clear change"}; // by StepVerdict

/// What a figure was divided by: "step and rank", "rank", or nothing.
std::string divisorWords(const Diff& diff, bool perStep)
{
    std::vector<std::string> divisors;
    if (perStep)
        divisors.emplace_back("step");
    if (diff.request.perRank)
        divisors.emplace_back("rank");
    return join(divisors, " and ");
}

std::span<const FrameChange> firstChangedFrames(const Diff& diff, std::size_t most)
{
    return std::span(diff.graph->frames()).first(std::min(most, diff.graph->frames().size()));
}

Cell changeJson(const Change& change)
{
    return jsonObject({{"base", change.base}, {"candidate", change.candidate}});
}

Cell stepChangeJson(const StepChange& steps, auto StepTime::* figure)
{
    const auto of = [&](const std::optional<StepTime>& time) { return time ? Cell(*time.*figure) : Cell(); };
    return jsonObject({{"base", of(steps.times.base)}, {"candidate", of(steps.times.candidate)}});
}

Cell diffSideJson(const DiffSide& side, const DiffExtent& extent)
{
    const std::optional<int> rank = side.filter.rank ? side.capture->ranks[*side.filter.rank].number : std::nullopt;
    return jsonObject({{"capture", side.capture->name},
                       {"rank", rank},
                       {"step", side.filter.step},
                       {"rank_count", extent.ranks},
                       {"step_count", extent.mostSteps > 0 ? Cell(extent.mostSteps) : Cell()},
                       problemTable(side.capture->problems)});
}

Cell collectiveChangesJson(const std::vector<CollectiveChange>& changes)
{
    const auto sizeJson = [](const CollectiveSizeChange& size) {
        return jsonObject({{"bytes", size.bytes},
                           {"dtype", textOrUnknown(size.dtype)},
                           {"base", callsCell(size.calls.base)},
                           {"candidate", callsCell(size.calls.candidate)}});
    };
    std::vector<JsonField> operators;
    operators.reserve(changes.size());
    for (const CollectiveChange& change : changes) {
        operators.emplace_back(change.op,
                               jsonObject({{"base", callsCell(change.calls.base)},
                                           {"candidate", callsCell(change.calls.candidate)},
                                           {"sizes", jsonArrayOf(change.sizes, sizeJson)}}));
    }
    return jsonObject(operators);
}

Cell operatorChangeJson(const OperatorChange& change)
{
    return jsonObject(
        {{"name", change.name},
         {"tensors", textOrUnknown(change.tensors)},
         {"calls",
          jsonObject({{"base", callsCell(change.calls.base)}, {"candidate", callsCell(change.calls.candidate)}})},
         {"gpu_ns", changeJson(change.time)},
         {"mean_ns", jsonObject({{"base", change.mean.base}, {"candidate", change.mean.candidate}})}});
}

std::span<const OperatorChange> firstChangedOperators(const Diff& diff, std::size_t most)
{
    if (!diff.operators)
        return {};
    return std::span(*diff.operators).first(std::min(most, diff.operators->size()));
}

Cell diffJson(const Diff& diff, std::size_t mostFrames)
{
    std::vector<JsonField> domains;
    domains.reserve(diff.domains.size());
    for (const DomainChange& domain : diff.domains)
        domains.emplace_back(domain.name, changeJson(domain.weight));
    const auto frameJson = [&](const FrameChange& row) {
        const Frame frame = diff.frame(row.frame);
        return jsonObject({{"name", frame.name},
                           {"file", textOrUnknown(frame.file)},
                           {"kind", frame.kind == FrameKind::None ? Cell() : Cell(kindName(frame.kind))},
                           {"self", changeJson(row.self)},
                           {"total", changeJson(row.total)}});
    };
    const std::optional<StepTime>& compared = diff.steps.times.base;
    return jsonObject(
        {{"base", diffSideJson(diff.request.sides.base, diff.extents.base)},
         {"candidate", diffSideJson(diff.request.sides.candidate, diff.extents.candidate)},
         {"step_ns", stepChangeJson(diff.steps, &StepTime::median)},
         {"step_deviation_ns", stepChangeJson(diff.steps, &StepTime::deviation)},
         {"steps_inferred", stepChangeJson(diff.steps, &StepTime::inferred)},
         {"phase", compared && compared->phase ? Cell(kBatchPhaseNames[toIndex(*compared->phase)]) : Cell()},
         {"verdict", kStepVerdictNames[toIndex(diff.steps.verdict())]},
         {"metric", infoOf(diff.request.metric).name},
         {"unit", unitName(diff.unit())},
         {"rule_set", diff.request.rules->name},
         {"per_step", diff.perStep},
         {"calls_per_step", diff.callsPerStep},
         {"per_rank", diff.request.perRank},
         {"total", changeJson(diff.total)},
         {"domains", jsonObject(domains)},
         {"changed_frames", diff.graph->frames().size()},
         {"frames", jsonArrayOf(firstChangedFrames(diff, mostFrames), frameJson)},
         {"operators",
          diff.operators ? jsonArrayOf(firstChangedOperators(diff, mostFrames), operatorChangeJson) : Cell()},
         {"collectives", diff.collectives ? collectiveChangesJson(*diff.collectives) : Cell()},
         {"notes", jsonArrayOf(diff.notes)}});
}

/// Every figure of a diff in one table, for a spreadsheet to pivot.
Table diffFigureTable(const std::shared_ptr<const Diff>& owner, std::size_t mostFrames)
{
    struct Figure {
        std::string_view part;
        std::string name, detail;
        Cell base, candidate;
        std::string_view unit;
        std::string per;
    };
    const Diff& diff = *owner;
    std::vector<Figure> figures;
    const auto addWeight = [&](std::string_view part, std::string_view name, std::string_view detail, Change change) {
        figures.push_back({part, std::string(name), std::string(detail), change.base, change.candidate,
                           unitName(diff.unit()), divisorWords(diff, diff.perStep)});
    };
    const auto addCalls = [&](std::string_view part, std::string_view op, const std::string& size, CallChange calls) {
        figures.push_back({part, std::string(op), size, callsCell(calls.base), callsCell(calls.candidate), "calls",
                           divisorWords(diff, diff.callsPerStep)});
    };
    addWeight("total", infoOf(diff.request.metric).name, {}, diff.total);
    for (const DomainChange& domain : diff.domains)
        addWeight("domain", domain.name, {}, domain.weight);
    for (const FrameChange& row : firstChangedFrames(diff, mostFrames)) {
        const Frame frame = diff.frame(row.frame);
        addWeight("frame-self", frame.name, frame.file, row.self);
        addWeight("frame-total", frame.name, frame.file, row.total);
    }
    if (diff.collectives) {
        for (const CollectiveChange& change : *diff.collectives) {
            addCalls("collective", change.op, {}, change.calls);
            for (const CollectiveSizeChange& size : change.sizes) {
                const std::string bytes = size.bytes ? fmt::format("{} bytes", *size.bytes) : "unknown size";
                addCalls("collective-size", change.op, size.dtype.empty() ? bytes : bytes + " of " + size.dtype,
                         size.calls);
            }
        }
    }
    if (const auto& [base, candidate] = diff.steps.times; base && candidate)
        figures.push_back({"step", "median", {}, base->median, candidate->median, unitName(Unit::Time), "step"});
    for (const OperatorChange& change : firstChangedOperators(diff, mostFrames)) {
        addWeight("operator", change.name, change.tensors, change.time);
        addCalls("operator-calls", change.name, change.tensors, change.calls);
    }

    TableOf<Figure> table("figures", std::move(figures), owner);
    table.addData("table", &Figure::part);
    table.addData("name", &Figure::name);
    table.addData("detail", &Figure::detail);
    table.addData("base", &Figure::base);
    table.addData("candidate", &Figure::candidate);
    table.addData("unit", &Figure::unit);
    table.addData("per", &Figure::per);
    return table;
}

/// Ranks of one job wait for each other, so neither is "faster".
bool comparesTwoRanks(const Diff& diff)
{
    const auto& [base, candidate] = diff.request.sides;
    return base.capture == candidate.capture && base.filter.rank && candidate.filter.rank
        && base.filter.rank != candidate.filter.rank;
}

bool restsOnTooFewSteps(const Diff& diff)
{
    constexpr std::size_t kFewestSteps = 3;
    const auto& [base, candidate] = diff.request.sides;
    if (diff.steps.verdict() == StepVerdict::Same || base.filter.step || candidate.filter.step
        || comparesTwoRanks(diff))
        return false;
    return std::min(diff.steps.times.base->count, diff.steps.times.candidate->count) < kFewestSteps;
}

void addDiffOpening(Report& report, const Diff& diff)
{
    const std::string base = diff.request.sides.base.describe();
    const std::string candidate = "Candidate: " + diff.request.sides.candidate.describe();
    const std::string& rules = diff.request.rules->name;
    const std::string steps = stepHeadline(diff);
    std::vector lines{"Baseline:  " + base, candidate};
    std::vector points{"Baseline: " + base, candidate, "Rules: " + rules};
    if (!steps.empty()) {
        lines.push_back(steps);
        points.insert(points.begin(), diffHeadline(diff));
    }
    lines.push_back(fmt::format("{}, by the {} rules", diffHeadline(diff), rules));
    std::vector<std::string> notes = diff.notes;
    if (const std::string sum = describeDiffSum(diff); !sum.empty())
        notes.insert(notes.begin(), fmt::format("The totals are {}.", sum));
    for (const std::string& note : notes) {
        lines.push_back(note);
        points.push_back(note);
    }
    report.say(lines, Form::Text);
    report.add(Outline{.headline = steps.empty() ? diffHeadline(diff) : steps, .points = points, .isHeading = false},
               Form::Markdown);
}

} // namespace

std::string verdictHeadline(const Diff& diff)
{
    const auto& [base, candidate] = diff.steps.times;
    if (!base || !candidate)
        return {};
    const auto& [left, right] = diff.request.sides;
    const bool inferred = base->inferred || candidate->inferred;
    const std::string step = inferred ? "an inferred step" : "a " + base->noun();
    if (comparesTwoRanks(diff))
        return fmt::format("{} takes {} on {}, and {} on {}.", withCapital(step), formatTime(candidate->median),
                           right.capture->ranks[*right.filter.rank].label(), formatTime(base->median),
                           left.capture->ranks[*left.filter.rank].label());
    return fmt::format("{}: {} takes {}, and took {}.", kVerdictWords[toIndex(diff.steps.verdict())], step,
                       formatTime(candidate->median), formatTime(base->median));
}

std::string stepVerdictCaveat(const Diff& diff)
{
    const auto& [base, candidate] = diff.steps.times;
    if (!base || !candidate)
        return {};
    if (restsOnTooFewSteps(diff))
        return "That is too few steps to rule out chance. Record at least three on each side.";
    // With gradient accumulation, the median is a step that does not communicate.
    const StepChange slowest{
        {StepTime{base->p95, 0, base->deviation}, StepTime{candidate->p95, 0, candidate->deviation}}};
    const StepVerdict ofSlowest = slowest.verdict(2 * StepChange::kLeastPercent);
    if (ofSlowest == StepVerdict::Same || ofSlowest == diff.steps.verdict())
        return {};
    return fmt::format("But the slowest steps (p95) take {}, and took {}.", formatTime(candidate->p95),
                       formatTime(base->p95));
}

std::string stepHeadline(const Diff& diff)
{
    const auto& [base, candidate] = diff.steps.times;
    if (base && candidate && comparesTwoRanks(diff))
        return verdictHeadline(diff);
    if (base && candidate) {
        const std::string note = stepVerdictCaveat(diff);
        return fmt::format("{}: a step takes {}, and took {} ({}).{}", kVerdictWords[toIndex(diff.steps.verdict())],
                           candidate->describe(), base->describe(), relativeText({base->median, candidate->median}),
                           note.empty() ? "" : ' ' + note);
    }
    if (diff.unit() != Unit::Time)
        return {};
    std::string_view lacking = "Neither side has";
    if (base || candidate)
        lacking = base ? "The candidate has no" : "The baseline has no";
    return fmt::format(
        "{} steps, so it is unknown which is faster, and the totals may cover different amounts of work. "
        "Give the profiler a schedule, and call its step() after each iteration.",
        lacking);
}

std::string describeDiffSum(const Diff& diff)
{
    if (diff.unit() != Unit::Time)
        return {};
    const auto& [base, candidate] = diff.extents;
    std::vector<std::string> over;
    // All ranks share one critical path.
    const bool sumsRanks = !diff.request.perRank && diff.request.metric != Metric::CriticalTime;
    if (sumsRanks && (base.ranks > 1 || candidate.ranks > 1))
        over.emplace_back("ranks");
    if (!diff.perStep && (base.mostSteps > 1 || candidate.mostSteps > 1))
        over.emplace_back("steps");
    return over.empty() ? "" : "summed over " + join(over, " and ");
}

std::string diffMetricTitle(const Diff& diff)
{
    std::string title(infoOf(diff.request.metric).title);
    if (const std::string divisor = divisorWords(diff, diff.perStep); !divisor.empty())
        title += " per " + divisor;
    return title;
}

std::string diffHeadline(const Diff& diff)
{
    const std::string title = diffMetricTitle(diff);
    const std::string base = formatWeight(diff.total.base, diff.unit());
    if (differenceOf(diff.total) == 0)
        return fmt::format("{}: {} on both sides", title, base);
    return fmt::format("{}: {} to {}, {} ({})", title, base, formatWeight(diff.total.candidate, diff.unit()),
                       differenceText(diff.total, diff.unit()), relativeText(diff.total));
}

Report diffReport(const std::shared_ptr<const Diff>& diff, std::size_t mostFrames)
{
    Report report{.csv = diffFigureTable(diff, mostFrames), .json = [=] { return diffJson(*diff, mostFrames); }};
    addDiffOpening(report, *diff);
    report.add(domainChangeTable(diff));
    if (mostFrames > 0) {
        const std::string within = diff->request.domain ? " in " + *diff->request.domain : "";
        Table frames =
            frameChangeTable(diff, diff->graph->mostChanged(&FrameChange::self, mostFrames), &FrameChange::self);
        frames.columns[0].title = "Frame" + within + ", self";
        frames.whenEmpty = "No frame" + within + " changed.";
        report.add(frames);
        if (diff->operators)
            report.add(operatorChangeTable(*diff).first(mostFrames));
    }
    if (diff->collectives) {
        Table calls = callChangeTable(*diff);
        calls.columns[0].title = diff->callsPerStep ? "Collective, calls per step" : "Collective, calls";
        report.add(calls);
    }
    return report;
}

} // namespace ringfire
