#include "core/analysis/advice/failures.h"
#include "core/analysis/memory/memory_view.h"
#include "core/analysis/overview/contents.h"
#include "core/base/text.h"
#include "core/report/described_graphs.h"
#include "core/report/html/graph_markup.h"
#include "core/report/html/sections.h"
#include "core/report/html/table_markup.h"
#include "core/report/memory_report.h"
#include "core/report/operator_report.h"
#include "core/report/summary.h"
#include "core/report/tables/log_tables.h"
#include "core/report/tables/mean_table.h"
#include "core/report/tables/pipeline_table.h"
#include "core/report/tables/rank_times.h"
#include "core/report/tables/scene_tables.h"
#include "core/report/tables/shown_rows.h"
#include "core/report/tables/step_tables.h"

#include <fmt/core.h>

namespace ringfire::page {
namespace {

constexpr std::string_view kWindowListsAll = "Open the capture in Ringfire to see them all.";

std::string listedByCommand(std::string_view command)
{
    return fmt::format("ringfire-cli {} --json lists them all.", command);
}

bool fillsView(const Subject& subject, Tab tab)
{
    return whatViewLacks(tab, *subject.job->capture).empty();
}

/// Nothing for a table without rows.
Html titledTable(const Subject& subject, const Caption& caption, const Table& table, std::string_view more)
{
    return table.rowCount == 0 ? Html() : heading(caption) + tableHtml(table, subject.rules(), more);
}

/// What the ranks say together, less what the Overview has said.
Html furtherFindings(const Subject& subject)
{
    const std::vector<Finding> caveats = caveatsOf(*subject.job);
    std::vector<Finding> findings = subject.job->findings;
    std::erase_if(findings, [&](const Finding& finding) {
        const auto saysIt = [&](const Cause& cause) { return cause.finding.headline == finding.headline; };
        return std::ranges::any_of(subject.advice->causes, saysIt)
            || std::ranges::count(caveats, finding.headline, &Finding::headline) > 0;
    });
    if (findings.empty())
        return {};
    const std::size_t shown = std::min(findings.size(), kMostRows);
    Html html = heading({"Other findings", "over all ranks and steps"});
    for (const Finding& finding : std::span(findings).first(shown))
        html += element("p", {}, Html(finding.headline) + " " + element("span", "dim", finding.detail));
    return html + omittedRows(shown, findings.size(), "finding", listedByCommand("collectives"));
}

Html stragglerTables(const Subject& subject)
{
    const std::vector<Straggler>& stragglers = subject.job->skew.stragglers;
    const std::size_t shown = std::min(stragglers.size(), kMostFindingsOfAKind);
    const std::string more = listedByCommand("collectives");
    Html html;
    for (const Straggler& straggler : std::span(stragglers).first(shown)) {
        html += disclosure({"Where " + subject.job->capture->ranks[straggler.rank].label() + " is late"},
                           tableHtml(lateCallTable(subject.job, straggler), subject.rules(), more)
                               + tableHtml(meanwhileTable(subject.job, straggler), subject.rules(), more));
    }
    return html + omittedRows(shown, stragglers.size(), "late rank", more);
}

Html heaviestFramesTable(const Subject& subject)
{
    const Scene& scene = *subject.scene;
    const std::vector<FrameId> frames = topFramesOf(scene);
    const RowIndices rows = rowsWhere(std::min(frames.size(), kMostRows / 2),
                                      [&](std::size_t row) { return (*scene.frameTotals)[frames[row]].self > 0; });
    Table table = topFrameTable(subject.scene, frames);
    if (scene.unit() != Unit::Time)
        table.column("Calls").title.clear();
    return rowsHtml(table, rows, subject.rules())
        + omittedRows(rows.size(), scene.search->frameCount, "frame", "They are the ones with the largest Self.");
}

} // namespace

bool Subject::standsOut(std::size_t rank) const
{
    return filter().rank == rank || std::ranges::count(job->skew.stragglers, rank, &Straggler::rank) > 0;
}

Html flameSection(const Subject& subject, const Progress& progress)
{
    const Scene& scene = *subject.scene;
    if (!fillsView(subject, Tab::Flame))
        return {};
    if (scene.totals->total == 0)
        return remark(scene.describe() + ": this part of the capture is empty.");
    const std::string sum = describeSum(scene.capture(), scene.request.metric, subject.filter());
    const Html graph = graphHtml(flameGraphOf(scene, Theme::Light), flameGraphOf(scene, Theme::Dark),
                                 SearchTells::FramesAndShare, progress);
    const Caption caption{scene.describe() + ": " + formatWeight(scene.totals->total, scene.unit()), lowerCase(sum)};
    if (countsDumps(scene, *subject.job))
        return heading(caption)
            + remark("Each sample here is one call or one thread in a dump, so the widths are not times.") + graph;
    return heading(caption) + graph + heaviestFramesTable(subject);
}

Html stepsSection(const Subject& subject, const Progress& progress)
{
    if (!fillsView(subject, Tab::Steps))
        return {};
    const auto listing = std::make_shared<const StepListing>(subject.job->capture, subject.filter().rank, progress);
    if (listing->rows.empty())
        return {};
    const std::vector<StepRow>& steps = listing->rows;
    const std::string more = listedByCommand("steps");
    const auto standsOut = [&](std::size_t row) {
        return steps[row].isSlow || steps[row].number == subject.filter().step;
    };
    const RowIndices rows = keepRows(rowsWhere(steps.size(), {}), kMostRows, standsOut);
    Html html = listing->time ? heading({"A step takes " + listing->time->describe()}) : Html();
    html += remark(describeStepSource(*listing));
    if (!listing->phases.empty() && steps.size() > 1)
        html += tableHtml(batchPhaseTable(listing), subject.rules(), more);
    return html + rowsHtml(stepTable(listing), rows, subject.rules())
        + omittedRows(rows.size(), steps.size(), "row", "Slow steps are listed before any other. " + more)
        + remark(describeGraphCoverage(listing->graphs));
}

Html ranksSection(const Subject& subject, const Progress& progress)
{
    const JobAnalysis& job = *subject.job;
    if (subject.scene->unit() != Unit::Time || !job.pacingRank)
        return {};
    const auto times = std::make_shared<const RankTimes>(subject.scene, job, progress);
    Table table = rankTimeTree(times);
    table.column("By domain").title.clear();
    std::string& stepTitle = table.column("step_ns").title;
    stepTitle = job.stepTime ? stepTitle + ", on the CPU" : "";
    const RowIndices ranks = rowsWhere(table.rowCount, [&](std::size_t row) { return times->rows[row].depth == 0; });
    const RowIndices rows =
        keepRows(ranks, kMostRows, [&](std::size_t row) { return subject.standsOut(times->rows[row].rank); });
    const Filter& filter = subject.filter();
    std::string span = filter.step ? fmt::format("in step {}", *filter.step) : "in the whole recording";
    if (filter.times)
        span = "in the selected range";
    return heading({"Where each rank's GPU time goes", span}) + rowsHtml(table, rows, subject.rules())
        + omittedRows(rows.size(), ranks.size(), "rank",
                      "Stragglers are listed before any other. " + listedByCommand("collectives"));
}

Html operatorsSection(const Subject& subject, const Peaks& peaks, const Progress& progress)
{
    if (!fillsView(subject, Tab::Operators))
        return {};
    const Filter& chosen = subject.filter();
    // The thread of a metric of the CPU need not launch anything, and the opening would not name it.
    const Filter filter{.rank = chosen.rank, .step = chosen.step, .times = chosen.times};
    const auto listing = std::make_shared<const OperatorListing>(subject.job->capture, filter,
                                                                 OperatorGrouping::Operator, peaks, progress);
    const std::string more = listedByCommand("operators");
    Html html = commandHtml(operatorReport(listing, 0), subject.rules(), more);
    const Table table = operatorTable(listing, false);
    for (const bool hasRoofline : {true, false}) {
        const RowIndices all =
            rowsWhere(table.rowCount, [&](std::size_t row) { return listing->rows[row].hasRoofline() == hasRoofline; });
        if (all.empty())
            continue;
        const RowIndices rows = keepRows(all, kMostRows / 2, {});
        const Table part = withoutBlankColumns(table, rows);
        html += heading(hasRoofline ? Caption{"Against the roofline", "the largest possible saving first"}
                                    : Caption{"Without a roofline", "the heaviest first"});
        html += rowsHtml(part, rows, subject.rules()) + omittedRows(rows.size(), all.size(), "row", more);
    }
    return html;
}

Html collectivesSection(const Subject& subject, const Progress& progress)
{
    if (!fillsView(subject, Tab::Collectives))
        return {};
    const Filter& chosen = subject.filter();
    const Filter filter{.rank = chosen.rank, .step = chosen.step, .times = chosen.times};
    const auto listing =
        std::make_shared<const CollectiveListing>(subject.job, filter, CountGrouping::Op, progress, GroupsBy::MeshAxis);
    const auto means = std::make_shared<const CollectiveMeans>(meansOf(*subject.job, listing->rows, filter, progress));
    const std::string more = listedByCommand("collectives");
    Html html = heading({collectiveHeadline(*means)});
    if (!listing->rows.empty())
        html += remark("Calls and times are for " + means->describe() + '.')
            + tableHtml(collectiveMeanTable(listing, means, false), subject.rules(), kWindowListsAll);
    html += remark(join(listing->advice, " ")) + furtherFindings(subject) + stragglerTables(subject);
    if (const std::vector<Pipeline>& pipelines = subject.job->pipelines; !pipelines.empty())
        html += titledTable(subject, {"The slowest pipeline"},
                            pipelineStageTable(subject.job, pacingPipeline(pipelines)), more);
    return html;
}

Html memorySection(const Subject& subject, const Progress& progress)
{
    const SceneRequest& shown = subject.scene->request;
    const SceneRequest request{.capture = shown.capture,
                               .rules = shown.rules,
                               .metric = Metric::PeakBytes,
                               .filter = {.rank = shown.filter.rank, .device = shown.filter.device}};
    if (deviceViews(request.capture, nullptr, request.filter).empty())
        return {};
    // The last row stands for all other lines.
    const Report report = memoryReport(request, LiveGrouping::Line, kMostRows / 2, progress);
    return heading({"The peak", "over the whole history"})
        + commandHtml(report, subject.rules(), listedByCommand("memory"));
}

Html hangsSection(const Subject& subject)
{
    const std::shared_ptr<const JobAnalysis>& job = subject.job;
    const std::string more = listedByCommand("advise");
    Html html;
    if (job->flight && !job->flight->causes.empty() && job->flight->dumps != 1)
        html += titledTable(subject, {"Who waits for whom"}, flightWaitTable(job), listedByCommand("collectives"));
    return html + titledTable(subject, {"Ranks by stack"}, stackGroupTable(job), more)
        + titledTable(subject, {"Timeouts in the logs"}, loggedTimeoutTable(job), more)
        + titledTable(subject, {"Hosts in the logs"}, loggedHostTable(job), more)
        + titledTable(subject, {"Collectives in the logs"}, loggedCallTable(job), more);
}

Html problemsSection(std::vector<Problem> problems, const RuleSet& rules)
{
    if (problems.empty())
        return {};
    std::ranges::stable_partition(problems, isDamage, &Problem::kind);
    const Table table = problemTable(problems).select({"Kind", "File", "Count", "First at", "What was done"});
    return heading({describeProblems(problems)})
        + tableHtml(table, rules, "Warnings are listed before notes. " + std::string(kWindowListsAll));
}

} // namespace ringfire::page
