#include "core/report/comparison_report.h"

#include "core/base/text.h"
#include "core/report/path_report.h"
#include "core/report/runs_report.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

struct CandidateRow {
    const Comparison* comparison = nullptr;
    const ComparedRow* compared = nullptr; ///< null for the comparison's whole step

    [[nodiscard]] const std::optional<TimeSplit>& split() const
    {
        return compared ? compared->split : comparison->step;
    }
    [[nodiscard]] const std::string& candidateName() const { return comparison->candidate->name; }
};

std::string timeText(double nanos)
{
    return formatCell(nanos, Quantity::Time);
}

void addSplitColumns(TableOf<CandidateRow>& table)
{
    const auto part = [](auto figure) {
        return [figure](CandidateRow at) { return at.split() ? wholeNanos((*at.split()).*figure) : Cell(); };
    };
    // So that the rounded parts still add up.
    const auto rest = [](CandidateRow at) -> Cell {
        if (!at.split())
            return {};
        const TimeSplit& split = *at.split();
        return std::llround(split.recorded) - std::llround(split.benchmark) - std::llround(split.wait.value_or(0));
    };
    table.add("recorded_ns", "Recorded", Quantity::Time, part(&TimeSplit::recorded));
    table.add("benchmark_ns", "Benchmark", Quantity::Time, part(&TimeSplit::benchmark));
    table.add("wait_ns", "Wait", Quantity::Time, part(&TimeSplit::wait)).unknown("in Other");
    table.add("rest_ns", "Other", Quantity::Time, rest).words([](CandidateRow at) {
        return at.split()->rest < 0 ? "none" : timeText(at.split()->rest);
    });
    table.add("saving_ns", "Possible saving", Quantity::Time, part(&TimeSplit::saving));
}

void addSideTimes(TableOf<CandidateRow>& table, const std::string& key, const char* title,
                  ComparedSide ComparedRow::* which)
{
    table.add(key + "_ns", title, Quantity::Time, [which](CandidateRow at) {
        const ComparedSide& side = at.compared->*which;
        return inferredIf(side.interpolated, middleOf(side.time));
    });
    table.addData(key + "_low_ns", [which](CandidateRow at) { return lowOf((at.compared->*which).time); });
    table.addData(key + "_high_ns", [which](CandidateRow at) { return highOf((at.compared->*which).time); });
}

std::optional<double> busBandwidthOf(const ComparedRow& row, const ComparedSide& side)
{
    return side.time ? side.run->busBandwidth(row.row->bytes, side.time->nanos) : std::nullopt;
}

void addSideBandwidth(TableOf<CandidateRow>& table, const char* key, const char* title,
                      ComparedSide ComparedRow::* which)
{
    const auto bandwidth = [which](CandidateRow at) { return busBandwidthOf(*at.compared, at.compared->*which); };
    table.add(key, title, Quantity::Number, bandwidth).words([=](CandidateRow at) {
        return bandwidthText(*bandwidth(at));
    });
}

/// "157 → 98.7".
void addBothBandwidths(TableOf<CandidateRow>& table)
{
    const auto base = [](CandidateRow at) { return busBandwidthOf(*at.compared, at.compared->base); };
    const auto candidate = [](CandidateRow at) { return busBandwidthOf(*at.compared, at.compared->candidate); };
    const auto text = [](std::optional<double> bandwidth) { return bandwidth ? bandwidthText(*bandwidth) : "?"; };
    table
        .addShown("Bus GB/s", Quantity::Number,
                  [=](CandidateRow at) { return candidate(at) ? candidate(at) : base(at); })
        .words([=](CandidateRow at) { return text(base(at)) + " → " + text(candidate(at)); })
        .help("The baseline's bus bandwidth, and then the candidate's");
}

Table comparedRowTable(std::vector<Comparison> comparisons)
{
    const auto owner = std::make_shared<const std::vector<Comparison>>(std::move(comparisons));
    std::vector<CandidateRow> rows;
    for (const Comparison& comparison : *owner) {
        for (const ComparedRow& row : comparison.rows)
            rows.push_back({&comparison, &row});
    }
    const auto ratioText = [](CandidateRow at) {
        return fmt::format("{:.{}f}", *at.compared->ratio, *at.compared->ratio < 0.1 ? 4 : 2);
    };
    const auto verdict = [](CandidateRow at) {
        return kSpeedVerdictNames[static_cast<std::size_t>(at.compared->verdict)];
    };
    const auto strongIfChanged = [](CandidateRow at) {
        const bool changed =
            at.compared->verdict == SpeedVerdict::Slower || at.compared->verdict == SpeedVerdict::Faster;
        return changed ? Stress::Strong : Stress::None;
    };

    TableOf<CandidateRow> table("rows", std::move(rows), owner);
    table.add("candidate", "Run", Quantity::Text, &CandidateRow::candidateName);
    table.add("kind", "Collective", Quantity::Text, [](CandidateRow at) { return kindCell(at.compared->run->kind); });
    table.add("ranks", "Ranks", Quantity::Number, [](CandidateRow at) { return at.compared->run->ranks; });
    table.addData("dtype", [](CandidateRow at) { return textOrUnknown(at.compared->row->dtype); });
    table.addData("graph", [](CandidateRow at) { return at.compared->row->graph; });
    table.addShown("Type", Quantity::Text, [](CandidateRow at) {
        const std::string tuning = at.compared->run->tuning();
        return typeText(*at.compared->row) + (tuning.empty() ? "" : ", " + tuning);
    });
    table.add("bytes", "Size", Quantity::Size, [](CandidateRow at) { return at.compared->row->bytes; });
    addSideTimes(table, "base", "Baseline", &ComparedRow::base);
    addSideTimes(table, "candidate", "Candidate", &ComparedRow::candidate);
    addSideBandwidth(table, "base_busbw_gb_s", "Baseline bus GB/s", &ComparedRow::base);
    addSideBandwidth(table, "candidate_busbw_gb_s", "Candidate bus GB/s", &ComparedRow::candidate);
    addBothBandwidths(table);
    table.add("ratio", "Ratio", Quantity::Number, [](CandidateRow at) { return at.compared->ratio; }).words(ratioText);
    table.add("verdict", "Verdict", Quantity::Text, verdict).stress(strongIfChanged);
    table.addData("interpolated", [](CandidateRow at) {
        return at.compared->base.interpolated || at.compared->candidate.interpolated;
    });
    table.add("remark", "Remark", Quantity::Text, [](CandidateRow at) { return textOrUnknown(at.compared->remark); })
        .unknown("")
        .tip([](CandidateRow at) { return at.compared->remark; });
    addSplitColumns(table);
    return table;
}

/// The columns that every table of verdicts starts with, and then `last`.
Table verdictsEndingIn(std::vector<Comparison> comparisons, const std::vector<std::string_view>& last)
{
    std::vector<std::string_view> titles{"Collective", "Ranks",     "Type",  "Size",
                                         "Baseline",   "Candidate", "Ratio", "Verdict"};
    if (comparisons.size() > 1)
        titles.insert(titles.begin(), "Run");
    titles.insert(titles.end(), last.begin(), last.end());
    return comparedRowTable(std::move(comparisons)).select(titles);
}

std::string partsOfASlowerJob(const TimeSplit& step)
{
    std::string text = fmt::format(": {} that the benchmark needs, ", timeText(step.benchmark));
    if (step.wait)
        text += fmt::format("{} waiting for other ranks, and {} of other causes, such as contention.",
                            timeText(*step.wait), timeText(step.rest));
    else
        text += fmt::format("and {} of waiting and other causes, which these traces cannot tell apart.",
                            timeText(step.rest));
    return text + fmt::format(" The benchmark's speed would save at most {}.", timeText(step.saving));
}

/// The benchmark's time is then no part of the job's.
std::string partsOfAFasterJob(const TimeSplit& step)
{
    const std::string parts = step.wait ? fmt::format(": {} waiting for other ranks, and {} in transfer",
                                                      timeText(*step.wait), timeText(step.recorded - *step.wait))
                                        : "";
    return fmt::format("{}. The benchmark is slower than the job, and needs {} for them.", parts,
                       timeText(step.benchmark));
}

std::vector<JsonField> comparedSideFields(const Recording& side)
{
    return {{"name", side.name}, {"best_busbw_gb_s", bestBusBandwidth(side)}, {"notes", jsonArrayOf(remarksOn(side))}};
}

Cell comparedStepJson(const Comparison& comparison)
{
    if (!comparison.step)
        return {};
    TableOf<CandidateRow> step("step", std::vector{CandidateRow{&comparison}});
    step.addData("duration_ns", [](CandidateRow at) { return at.comparison->job()->steps->median; });
    step.addData("not_compared_ns", [](CandidateRow at) { return wholeNanos(at.comparison->uncoveredNanos); });
    addSplitColumns(step);
    return jsonObject(jsonFields(step, 0));
}

Cell predictionJson(const std::optional<StepPrediction>& prediction)
{
    if (!prediction)
        return {};
    return jsonObject({{"replayed_ns", prediction->replayed},
                       {"predicted_ns", prediction->replayed - prediction->gain},
                       {"gain_ns", prediction->gain},
                       {"tuned_gain_ns", prediction->tunedGain},
                       {"reliable", prediction->doubts.empty()},
                       {"doubts", jsonArrayOf(prediction->doubts)},
                       {"remark", textOrUnknown(prediction->remark)}});
}

Cell candidateJson(const Comparison& comparison)
{
    const auto differenceJson = [](const SetupDifference& each) {
        return jsonObject({{"what", each.what}, {"base", each.base}, {"candidate", each.candidate}});
    };
    std::vector<JsonField> fields = comparedSideFields(*comparison.candidate);
    fields.emplace_back("differences", jsonArrayOf(comparison.differences, differenceJson));
    fields.emplace_back("step", comparedStepJson(comparison));
    fields.emplace_back("what_if", predictionJson(comparison.prediction));
    return jsonObject(fields);
}

} // namespace

std::string comparisonHeadline(const Comparison& comparison)
{
    std::vector<std::string> counts;
    for (const auto& [verdict, words] : {std::pair(SpeedVerdict::Slower, "slower"),
                                         {SpeedVerdict::Faster, "faster"},
                                         {SpeedVerdict::Same, "the same"},
                                         {SpeedVerdict::NotComparable, "not comparable"}}) {
        if (const auto count = std::ranges::count(comparison.rows, verdict, &ComparedRow::verdict))
            counts.push_back(fmt::format("{} {}", count, words));
    }
    return fmt::format("{} against {}: {}.", comparison.candidate->name, comparison.base->name,
                       counts.empty() ? "no rows" : join(counts, ", "));
}

std::string stepFinding(const Comparison& comparison)
{
    const TimeSplit& step = *comparison.step;
    const std::optional<Nanos> length = comparison.job()->steps->median;
    std::string text;
    if (step.rest >= 0 && step.wait > step.recorded / 2)
        text = "Most of the time goes to waiting for other ranks. ";
    text += length ? fmt::format("In a step of {},", formatTime(*length)) : "In the whole trace,";
    text += fmt::format(" a rank spends {} in these collectives", timeText(step.recorded));
    text += step.rest < 0 ? partsOfAFasterJob(step) : partsOfASlowerJob(step);
    if (comparison.uncoveredNanos > 0)
        text += fmt::format(" Another {} could not be compared.", timeText(comparison.uncoveredNanos));
    return text;
}

std::string predictionFinding(const StepPrediction& prediction)
{
    const ReplayQuality quality{.replayed = prediction.replayed, .doubts = prediction.doubts};
    std::string text = "If transfers took the benchmark's times: " + describePrediction(quality, prediction.gain);
    if (prediction.tunedGain)
        text += " With the fastest algorithm and protocol at each size: "
            + describePrediction(quality, *prediction.tunedGain);
    return replaceAll(text, ": The ", ", the ");
}

std::vector<std::string> comparisonFindings(const Comparison& comparison)
{
    std::vector<std::string> findings;
    std::vector<std::string> differences;
    differences.reserve(comparison.differences.size());
    for (const SetupDifference& each : comparison.differences)
        differences.push_back(
            fmt::format("{}: {} → {}", each.what, elideMiddle(each.base, 80), elideMiddle(each.candidate, 80)));
    const bool surelyDiffer = std::ranges::any_of(comparison.differences, &SetupDifference::isKnown);
    if (!differences.empty())
        findings.push_back(printable(fmt::format("The setups {} (baseline → candidate). {}.",
                                                 surelyDiffer ? "differ" : "may differ", join(differences, "; "))));
    if (comparison.step)
        findings.push_back(stepFinding(comparison));
    if (const std::optional<StepPrediction>& prediction = comparison.prediction) {
        findings.push_back(predictionFinding(*prediction));
        findings.insert(findings.end(), prediction->doubts.begin(), prediction->doubts.end());
        if (!prediction->remark.empty())
            findings.push_back(prediction->remark);
    }
    const std::optional<double> link = comparison.options.linkGigabytes;
    bool exceedsLink = false;
    for (const Recording* side : {comparison.base.get(), comparison.candidate.get()}) {
        const std::optional<double> best = bestBusBandwidth(*side);
        if (!best || (!link && !side->steps))
            continue;
        std::string text = side->steps
            ? fmt::format("The fastest call in {} reaches a bus bandwidth of {} GB/s", side->name, bandwidthText(*best))
            : fmt::format("The best bus bandwidth in {} is {} GB/s", side->name, bandwidthText(*best));
        if (link)
            text += fmt::format(", {:.1f}% of the link's {} GB/s", 100 * *best / *link, *link);
        findings.push_back(text + '.');
        exceedsLink = exceedsLink || (link && *best > *link);
    }
    if (exceedsLink)
        findings.emplace_back(
            "Bus bandwidth can exceed one link's speed when ranks share a host or use several links.");
    return findings;
}

std::string verdictRule(const CompareOptions& options)
{
    return fmt::format(
        "A row is slower or faster if it differs by more than {}% and lies outside the baseline's spread. ~ marks an "
        "interpolated time. "
        "For a trace, the time is the median without the wait for other ranks, where that wait is known.",
        options.thresholdPercent);
}

Table verdictTable(std::vector<Comparison> comparisons)
{
    return verdictsEndingIn(std::move(comparisons), {"Baseline bus GB/s", "Candidate bus GB/s", "Remark"});
}

Table briefVerdictTable(std::vector<Comparison> comparisons)
{
    const bool ranksDiffer = std::ranges::any_of(comparisons, [](const Comparison& comparison) {
        return std::ranges::count(comparison.differences, "Ranks", &SetupDifference::what) > 0;
    });
    const bool hasRemarks = std::ranges::any_of(comparisons, [](const Comparison& comparison) {
        return std::ranges::any_of(comparison.rows, [](const ComparedRow& row) { return !row.remark.empty(); });
    });
    Table table = verdictsEndingIn(std::move(comparisons), {"Bus GB/s", "Remark"});
    if (!hasRemarks)
        table.columns.pop_back();
    std::vector<std::string> common;
    for (const std::string_view title : {"Collective", "Ranks", "Type"}) {
        const Column& column = table.column(title);
        bool isCommon = table.rowCount > 0 && column.text(0) != column.unknown;
        for (std::size_t row = 1; isCommon && row < table.rowCount; ++row)
            isCommon = column.text(row) == column.text(0);
        if (!isCommon || (title == "Ranks" && ranksDiffer))
            continue;
        common.push_back(title == "Ranks" ? formatCount(static_cast<std::size_t>(*column.read(0).number()), "rank")
                                          : column.text(0));
        std::erase_if(table.columns, [&](const Column& each) { return each.title == title; });
    }
    table.footnote = join(common, ", ");
    return table;
}

Table splitTable(std::vector<Comparison> comparisons)
{
    const auto owner = std::make_shared<const std::vector<Comparison>>(std::move(comparisons));
    std::vector<CandidateRow> rows;
    for (const Comparison& comparison : *owner) {
        for (const ComparedRow& row : comparison.rows) {
            if (row.split)
                rows.push_back({&comparison, &row});
        }
        if (comparison.step)
            rows.push_back({&comparison});
    }

    const auto benchmarkIsSlower = [](CandidateRow at) { return at.split()->rest < 0; };
    const bool hasLeads = std::ranges::any_of(rows, benchmarkIsSlower);
    TableOf<CandidateRow> table("split", std::move(rows), owner);
    const auto addOfCall = [&table](const char* title, Quantity quantity, auto read) {
        table
            .addShown(title, quantity,
                      [read](CandidateRow at) { return at.compared ? Cell(read(*at.compared)) : Cell(); })
            .unknown("");
    };
    if (owner->size() > 1)
        table.addShown("Run", Quantity::Text, &CandidateRow::candidateName);
    table.addShown("Mean call", Quantity::Text, [](CandidateRow at) -> Cell {
        if (at.compared)
            return kindCell(at.compared->run->kind);
        return at.comparison->job()->steps->median ? "A step" : "The trace";
    });
    addOfCall("Ranks", Quantity::Number, [](const ComparedRow& each) { return each.run->ranks; });
    addOfCall("Type", Quantity::Text, [](const ComparedRow& each) { return typeText(*each.row); });
    addOfCall("Size", Quantity::Size, [](const ComparedRow& each) { return each.row->bytes; });
    addOfCall("Calls", Quantity::Number, [](const ComparedRow& each) { return each.row->calls; });
    addSplitColumns(table);
    const auto lead = [=](CandidateRow at) { return benchmarkIsSlower(at) ? wholeNanos(-at.split()->rest) : Cell(); };
    if (hasLeads)
        table.addShown("Job faster by", Quantity::Time, lead)
            .unknown("")
            .help("How much less the job's transfer takes than the benchmark");
    return table;
}

Report comparisonReport(const std::vector<Comparison>& comparisons)
{
    Report report{.csv = comparedRowTable(comparisons)};
    for (const Comparison& comparison : comparisons) {
        Outline outline{comparisonHeadline(comparison), comparisonFindings(comparison)};
        report.add(outline, Form::Text);
        // A terminal gets the remarks as warnings.
        for (const Recording* side : {comparison.base.get(), comparison.candidate.get()})
            std::ranges::copy(remarksOn(*side), std::back_inserter(outline.points));
        report.add(outline, Form::Markdown);
        for (const Table& table : {verdictTable({comparison}), splitTable({comparison})}) {
            if (table.rowCount > 0)
                report.add(table);
        }
    }
    report.say({verdictRule(comparisons.at(0).options)});
    report.json = [comparisons, rows = report.csv] {
        const Comparison& first = comparisons[0];
        return jsonObject({{"base", jsonObject(comparedSideFields(*first.base))},
                           {"candidates", jsonArrayOf(comparisons, candidateJson)},
                           {"threshold_percent", first.options.thresholdPercent},
                           {"link_gb_s", first.options.linkGigabytes},
                           rows});
    };
    return report;
}

} // namespace ringfire
