#include "core/report/collective_report.h"

#include "core/model/mesh.h"
#include "core/report/tables/breakdown_table.h"
#include "core/report/tables/log_tables.h"
#include "core/report/tables/pipeline_table.h"
#include "core/report/tables/shown_rows.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

Table gpuTimeTable(const CollectiveListing& listing)
{
    const JobAnalysis& job = *listing.job;
    const Filter& filter = listing.filter;
    std::vector<BreakdownRow> rows;
    for (std::size_t rank = 0; rank < job.breakdowns.size(); ++rank) {
        if (filter.rank.value_or(rank) != rank || job.capture->ranks[rank].streams.empty())
            continue;
        const std::string label = labelInMesh(job.capture->ranks[rank]);
        if (!filter.step)
            rows.push_back({label, rank, job.breakdowns[rank].whole});
        for (const StepBreakdown& step : job.breakdowns[rank].steps) {
            const bool isListed = filter.step ? step.step == filter.step : listing.grouping == CountGrouping::Step;
            const std::string which = step.step ? fmt::format("step {}", *step.step) : "outside the steps";
            if (isListed)
                rows.push_back({fmt::format("{}, {}", label, which), rank, step});
        }
    }
    TableOf<BreakdownRow> table("gpu_time", std::move(rows));
    table.addShown("GPU time", Quantity::Text, &BreakdownRow::label);
    addBreakdownColumns(table);
    return table;
}

std::vector<std::string> collectiveOpening(const CollectiveListing& listing)
{
    const Capture& capture = *listing.job->capture;
    const Filter& filter = listing.filter;
    const std::string ranks =
        filter.rank ? capture.ranks[*filter.rank].label() : formatCount(capture.ranks.size(), "rank");
    std::vector lines{
        fmt::format("{}: {} on {}", capture.name, formatCount(listing.calls.size(), "collective"), ranks)};
    if (capture.holdsOnlyLogs())
        return {fmt::format("{}: the logs of {}", capture.name, ranks)};
    if (filter.step)
        lines[0] += fmt::format(", step {}", *filter.step);
    if (!listing.calls.empty())
        lines.emplace_back("Calls, Time, Wait and Exposed are sums over all of these calls.");
    if ((filter.rank || filter.step) && !listing.job->findings.empty())
        lines.emplace_back("The findings are of all ranks and steps.");
    return lines;
}

} // namespace

Report collectiveReport(const std::shared_ptr<const CollectiveListing>& listing, std::size_t mostRows)
{
    constexpr std::size_t kMostLateCalls = 5;
    const std::shared_ptr<const JobAnalysis>& job = listing->job;
    const Table rows = collectiveRowTable(listing);
    Report report{.csv = rows, .json = [listing] { return collectiveJson(listing); }};
    report.say(collectiveOpening(*listing));
    for (const Finding& finding : job->findings)
        report.add(finding);

    if (const std::optional<FlightDiagnosis>& flight = job->flight) {
        for (const FlightCause& cause : flight->causes) {
            if (cause.logLine.file)
                report.say({quoteOf(cause.logLine)});
        }
        if (flight->causes.empty())
            report.say({flight->allClear()});
        else if (!flight->waits.empty() && flight->dumps != 1)
            report.add(firstRows(flightWaitTable(job), mostRows, "--top"));
    }
    if (!listing->calls.empty()) {
        std::vector<std::string_view> titles{"Operator", "Backend", "Group", "Ranks",  "Type", "Size",     "Calls",
                                             "Exposed",  "Time",    "Wait",  "Median", "p95",  "Alg GB/s", "Bus GB/s"};
        if (hasImbalance(*listing))
            titles.emplace_back("Imbalance");
        Table counts = collectiveCountTable(listing);
        Table bySize = rows.select(titles);
        counts.column("bytes").title = "Total size";
        if (job->flight) {
            hideUnknownColumns(counts);
            hideUnknownColumns(bySize);
        }
        report.add(counts);
        report.add(firstRows(bySize, mostRows, "--top"));
    } else if (const Table logged = loggedCallTable(job); logged.rowCount > 0) {
        report.add(firstRows(logged, mostRows, "--top"));
    } else if (job->capture->holdsOnlyLogs()) {
        report.say({"To have the logs list each collective, set NCCL_DEBUG=INFO and NCCL_DEBUG_SUBSYS=INIT,COLL."});
    } else if (!job->flight && callsOf(*job->capture, {}).empty()) {
        report.say({std::string(kNoCollectives)});
    }
    report.say(listing->advice);

    for (const Straggler& straggler : job->skew.stragglers) {
        report.add(lateCallTable(job, straggler).first(kMostLateCalls));
        if (!straggler.meanwhile.empty())
            report.add(meanwhileTable(job, straggler));
    }
    if (!job->pipelines.empty())
        report.add(firstRows(pipelineStageTable(job, pacingPipeline(job->pipelines)), mostRows, "--top"));
    if (job->pacingRank)
        report.add(gpuTimeTable(*listing));
    return report;
}

} // namespace ringfire
