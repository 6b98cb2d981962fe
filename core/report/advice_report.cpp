#include "core/report/advice_report.h"

#include "core/analysis/advice/advice_words.h"
#include "core/analysis/advice/failures.h"
#include "core/analysis/flame/evidence.h"
#include "core/analysis/path/what_if_text.h"
#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/report/tables/log_tables.h"
#include "core/report/tables/shown_rows.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

constexpr std::size_t kAdviceRowsListed = 8;

std::string placeInUsersCode(const Capture& capture, std::optional<FrameId> frame)
{
    return frame ? fmt::format("{}, in {}", placeOf(capture.frames[*frame]), capture.frames[*frame].name) : "";
}

/// "train.py:212, in step". Empty if the cause has no frame in the user's code.
std::string sourceLineOf(const Advice& advice, const Cause& cause)
{
    return placeInUsersCode(*advice.job->capture, cause.source);
}

/// "Gains 61.0 ms, or 15.0% of a step."
std::string gainSentence(const Advice& advice, const Cause& cause)
{
    const std::optional<Nanos> gain = cause.laterGain ? cause.laterGain : cause.finding.gain;
    if (!gain || !advice.quality)
        return {};
    const std::string amount =
        fmt::format("{}, or {} of {}", formatTime(*gain), formatShare(*gain, std::max(advice.quality->measured, *gain)),
                    advice.hasSteps ? "a step" : "the recording");
    if (cause.laterGain)
        return "Other causes hide this one. Once they are fixed, fixing it gains " + amount + '.';
    return (cause.gainIsBound ? "Fixing it gains at most " : "Fixing it gains ") + amount + '.';
}

Outline outlineOfCause(const Advice& advice, const Cause& cause, std::size_t number)
{
    Outline outline{fmt::format("{}. {}", number, cause.finding.headline)};
    const std::string source = sourceLineOf(advice, cause);
    for (std::string point : {gainSentence(advice, cause), cause.finding.detail,
                              source.empty() ? "" : "Your code: " + source, quoteOf(cause.logLine), cause.remedy}) {
        if (!point.empty())
            outline.points.push_back(std::move(point));
    }
    return outline;
}

Table causeTable(const std::shared_ptr<const Advice>& advice)
{
    TableOf<Cause> table("findings", advice->causes, advice);
    table.addData("kind", [](const Cause& cause) { return cause.finding.kind; });
    table.addData("ranks", [](const Cause& cause) { return jsonArrayOf(cause.ranks); });
    table.addData("hosts", [](const Cause& cause) { return jsonArrayOf(cause.hosts); });
    table.addData("gain_ns", [](const Cause& cause) { return cause.finding.gain; });
    table.addData("gain_is_bound", &Cause::gainIsBound);
    table.addData("later_gain_ns", &Cause::laterGain);
    table.addData("is_failure", &Cause::isFailure);
    table.addData("frame", [](const Cause& cause) { return textOrUnknown(cause.frame); });
    table.addData("source",
                  [&whole = *advice](const Cause& cause) { return textOrUnknown(sourceLineOf(whole, cause)); });
    table.addData("headline", [](const Cause& cause) { return cause.finding.headline; });
    table.addData("detail", [](const Cause& cause) { return cause.finding.detail; });
    table.addData("remedy", [](const Cause& cause) { return textOrUnknown(cause.remedy); });
    table.addData("what_if", [](const Cause& cause) { return textOrUnknown(flagsOf(cause.changes)); });
    table.addData("log_line", [](const Cause& cause) { return textOrUnknown(cause.logLine.place()); });
    return table;
}

std::vector<std::string> openingOfAdvice(const Advice& advice)
{
    const std::string& name = advice.job->capture->name;
    if (!advice.quality) {
        const bool hasFailure = std::ranges::any_of(advice.causes, &Cause::isFailure);
        return {name
                + (hasFailure ? ": it shows a failure."
                              : ": it shows no failure. Without a trace, no gain can be predicted.")};
    }
    const ReplayQuality& quality = *advice.quality;
    const std::string_view step = hasInferredSteps(*advice.job->capture) ? "an inferred step" : "a step";
    std::vector lines{fmt::format("{}: {} takes {}.", name,
                                  advice.hasSteps ? step : "the recording, which marks no steps,",
                                  formatTime(quality.measured))};
    if (const std::string potential = advice.describePotential(); !potential.empty())
        lines[0] += ' ' + potential;
    lines.push_back(quality.describeError());
    if (!quality.isReliable())
        lines.emplace_back("Predictions are not reliable for this capture, so each gain is only an upper bound.");
    lines.insert(lines.end(), quality.doubts.begin(), quality.doubts.end());
    return lines;
}

std::vector<std::string> notesOfAdvice(const Advice& advice)
{
    std::vector<std::string> notes = advice.remarks;
    if (advice.quality)
        notes.insert(notes.end(), advice.quality->remarks.begin(), advice.quality->remarks.end());
    for (const Finding& caveat : caveatsOf(*advice.job))
        notes.push_back(caveat.headline + ' ' + caveat.detail);
    return notes;
}

Cell adviceJson(const std::shared_ptr<const Advice>& advice)
{
    const std::optional<ReplayQuality>& quality = advice->quality;
    std::vector<JsonField> reasons;
    reasons.reserve(advice->unchecked.size());
    for (const Unchecked& kind : advice->unchecked)
        reasons.emplace_back(kind.kind, withCapital(kind.reason));
    std::vector<std::string> problems = quality ? quality->doubts : std::vector<std::string>();
    std::ranges::move(notesOfAdvice(*advice), std::back_inserter(problems));
    return jsonObject({{"capture", advice->job->capture->name},
                       {"step_ns", quality ? Cell(quality->measured) : Cell()},
                       {"has_steps", advice->hasSteps},
                       {"steps_inferred", hasInferredSteps(*advice->job->capture)},
                       {"predicted_ns", advice->predicted},
                       {"reliable", quality ? Cell(quality->isReliable()) : Cell()},
                       {"replay_error_ns", quality ? Cell(quality->error) : Cell()},
                       causeTable(advice),
                       {"checked", jsonArrayOf(advice->checked)},
                       {"not_checked", jsonArrayOf(advice->unchecked, [](const Unchecked& kind) { return kind.kind; })},
                       {"why_not_checked", jsonObject(reasons)},
                       idleSiteTable(advice),
                       {"logs", logsJson(advice->job)},
                       {"problems", jsonArrayOf(problems)}});
}

void addLogTables(const std::shared_ptr<const JobAnalysis>& job, Report& report)
{
    for (const auto tableOf : {stackGroupTable, loggedTimeoutTable, loggedHostTable, loggedCallTable}) {
        if (const Table all = tableOf(job); all.rowCount > 0)
            report.add(firstRows(all, kAdviceRowsListed, "--json"));
    }
}

} // namespace

Table idleSiteTable(const std::shared_ptr<const Advice>& advice)
{
    static constexpr std::array<std::string_view, 3> kTitles{"Sync", "Pageable copy", "Long gap"};
    const Capture& capture = *advice->job->capture;
    const auto source = [&capture](const IdleSite& site) {
        return textOrUnknown(placeInUsersCode(capture, usersFrameAt(capture, site.node)));
    };
    const auto caller = [&capture](const IdleSite& site) {
        const NodeId parent = capture.tree.parent(site.node);
        return parent == kRootNode ? "" : frameWords(capture, parent);
    };
    TableOf<IdleSite> table("sites", advice->sites, advice);
    table
        .add("kind", "Where the GPU is idle", Quantity::Text,
             [](const IdleSite& site) { return kSiteKindNames[toIndex(site.kind)]; })
        .words([](const IdleSite& site) { return std::string(kTitles[toIndex(site.kind)]); });
    table
        .add("frame", "Frame", Quantity::Text,
             [&capture](const IdleSite& site) { return frameWords(capture, site.node); })
        .longest(44);
    table.addData("source", source);
    table
        .addShown("Called from", Quantity::Text,
                  [source, caller](const IdleSite& site) {
                      return source(site).isKnown() ? source(site) : Cell(caller(site));
                  })
        .longest(44);
    table.add("count", "Count", Quantity::Count, &IdleSite::count).help("Over all ranks and steps");
    table
        .add("blocked_ns", "CPU waits", Quantity::Time,
             [](const IdleSite& site) { return site.kind == SiteKind::Gap ? Cell() : Cell(site.blocked); })
        .unknown("")
        .help("In one step of one rank");
    table.add("idle_ns", "GPU idle", Quantity::Time, &IdleSite::idle)
        .help("In one step of one rank: the time from when the GPU goes idle there until its next work");
    table.evidence = table.byRow([&capture](const IdleSite& site) {
        return site.node == kRootNode ? flameEvidence(capture, Metric::GpuIdle)
                                      : flameEvidence(capture, Metric::CpuTime, std::nullopt, site.node);
    });
    table.footnote = advice->hasSteps ? "Counts cover the whole recording. Times are for one step of one rank." : "";
    return table;
}

std::vector<std::string> failuresAbove(const Advice& advice, double percent)
{
    std::vector<std::string> failures;
    const Nanos step = advice.quality ? advice.quality->measured : 0;
    for (const Cause& cause : advice.causes) {
        if (cause.isFailure)
            failures.push_back(cause.finding.kind + ": " + cause.finding.headline);
        else if (static_cast<double>(cause.finding.gain.value_or(0)) * 100 > percent * static_cast<double>(step))
            failures.push_back(cause.finding.kind + ": " + gainSentence(advice, cause));
    }
    return failures;
}

Report adviceReport(const std::shared_ptr<const Advice>& advice)
{
    Report report{.csv = causeTable(advice)};
    report.say(openingOfAdvice(*advice));
    for (std::size_t i = 0; i < advice->causes.size(); ++i)
        report.add(outlineOfCause(*advice, advice->causes[i], i + 1));
    if (advice->causes.empty() && advice->quality && advice->quality->isReliable())
        report.say({"Nothing that Ringfire checks for would gain 2% of a step. To see what a step waits for, run "
                    "ringfire-cli path."});
    if (!advice->sites.empty())
        report.add(firstRows(idleSiteTable(advice), kAdviceRowsListed, "--json"));
    addLogTables(advice->job, report);
    report.say(notesOfAdvice(*advice));
    if (!advice->checked.empty())
        report.say({advice->describeChecked()});
    if (!advice->unchecked.empty())
        report.add(Outline{"What this capture cannot show", advice->describeUnchecked()});
    report.json = [advice] { return adviceJson(advice); };
    return report;
}

} // namespace ringfire
