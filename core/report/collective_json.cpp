#include "core/model/mesh.h"
#include "core/report/collective_report.h"
#include "core/report/summary.h"
#include "core/report/tables/breakdown_table.h"
#include "core/report/tables/log_tables.h"
#include "core/report/tables/pipeline_table.h"
#include "core/table/json.h"

#include <algorithm>

namespace ringfire {
namespace {

Cell callsByOperatorJson(const std::vector<CollectiveRow>& rows)
{
    std::map<std::string_view, std::size_t> counts;
    for (const CollectiveRow& row : rows)
        counts[row.op] += row.calls.size();
    std::vector<JsonField> fields;
    fields.reserve(counts.size());
    for (const auto& [op, count] : counts)
        fields.emplace_back(op, count);
    return jsonObject(fields);
}

Cell stragglerJson(const std::shared_ptr<const JobAnalysis>& job, const Straggler& straggler)
{
    const double share = static_cast<double>(straggler.lateness) / static_cast<double>(job->skew.stepTime);
    return jsonObject({{"rank", job->capture->ranks[straggler.rank].number},
                       {"lateness_ns", straggler.lateness},
                       {"share_of_step_time", share},
                       {"wait_caused_ns", straggler.waitCaused},
                       {"phase", kPhaseNames[toIndex(straggler.phase)]},
                       lateCallTable(job, straggler),
                       {"behind_on", straggler.onGpu ? "GPU" : "CPU"},
                       meanwhileTable(job, straggler)});
}

Cell lateStartJson(const JobAnalysis& job, const LateStart& start)
{
    return jsonObject({{"rank", job.capture->ranks[start.rank].number},
                       {"delay_ns", start.delay},
                       {"inherited_ns", job.skew.ranks[start.rank].inherited},
                       {"lateness_ns", job.skew.ranks[start.rank].later}});
}

Cell pipelineJson(const std::shared_ptr<const JobAnalysis>& job, const Pipeline& pipeline)
{
    return jsonObject({{"per_step", pipeline.hasSteps},
                       {"step_ns", pipeline.step},
                       {"bubble_ns", pipeline.bubble()},
                       {"bubble_share", shareOf(pipeline.bubble(), pipeline.step)},
                       pipelineStageTable(job, pipeline)});
}

Cell meshJson(const Rank& rank)
{
    std::vector<JsonField> axes;
    for (const MeshCoordinate& coordinate : meshCoordinatesOf(rank))
        axes.emplace_back(coordinate.axis, coordinate.index);
    return axes.empty() ? Cell() : jsonObject(axes);
}

Table stepBreakdownTable(const JobAnalysis& job, const BreakdownRow& whole)
{
    std::vector<BreakdownRow> rows;
    for (const StepBreakdown& step : job.breakdowns[whole.rank].steps)
        rows.push_back({{}, whole.rank, step, whole.hasGpu});
    TableOf<BreakdownRow> table("steps", std::move(rows));
    table.addData("step", [](const BreakdownRow& row) { return row.step.step; });
    addBreakdownColumns(table);
    return table;
}

Table rankBreakdownTable(const CollectiveListing& listing)
{
    const JobAnalysis& job = *listing.job;
    std::vector<BreakdownRow> rows;
    for (std::size_t rank = 0; rank < job.breakdowns.size(); ++rank) {
        if (listing.filter.rank.value_or(rank) == rank)
            rows.push_back({{}, rank, job.breakdowns[rank].whole, !job.capture->ranks[rank].streams.empty()});
    }
    const auto isSplit = [&job](std::uint32_t match) {
        return match < job.matching.matches.size() && job.matching.matches[match].transfer;
    };
    const auto lateness = [&job, isSplit](Nanos RankLateness::* part) {
        return [&job, isSplit, part](const BreakdownRow& row) {
            const bool isKnown = std::ranges::any_of(job.matching.matchIndices[row.rank], isSplit);
            return isKnown ? Cell(job.skew.ranks[row.rank].*part) : Cell();
        };
    };
    TableOf<BreakdownRow> table("ranks", std::move(rows), listing.job);
    table.addData("rank", [&job](const BreakdownRow& row) { return job.capture->ranks[row.rank].number; });
    table.addData("mesh", [&job](const BreakdownRow& row) { return meshJson(job.capture->ranks[row.rank]); });
    table.addData("lateness_ns", lateness(&RankLateness::later));
    table.addData("inherited_ns", lateness(&RankLateness::inherited));
    addBreakdownColumns(table);
    table.addData("steps", [&job](const BreakdownRow& row) { return jsonRows(stepBreakdownTable(job, row)); });
    return table;
}

/// The rank of a lone dump may be unknown.
Cell flightRanksJson(const std::vector<int>& ranks)
{
    return jsonArrayOf(ranks, [](int rank) { return rank < 0 ? Cell() : Cell(rank); });
}

Cell objectWithPlace(std::vector<JsonField> fields, const FlightPlace& place)
{
    fields.emplace_back("group", textOrUnknown(place.group->name));
    fields.emplace_back("sequence", place.call->sequence);
    fields.emplace_back("op", textOrUnknown(place.call->op));
    fields.emplace_back("site", textOrUnknown(place.call->site));
    return jsonObject(fields);
}

Cell flightJson(const FlightDiagnosis& flight)
{
    const auto causeJson = [](const FlightCause& cause) {
        return objectWithPlace(
            {{"kind", kFlightFaultNames[toIndex(cause.fault)]},
             {"ranks", flightRanksJson(cause.ranks)},
             {"hosts", jsonArrayOf(cause.hosts)},
             {"called_at_ns", cause.place.call->created > 0 ? Cell(cause.place.call->created) : Cell()},
             {"log_line", textOrUnknown(cause.logLine.place())},
             {"headline", cause.headline},
             {"detail", textOrUnknown(cause.detail)}},
            cause.place);
    };
    const auto waitJson = [](const FlightWait& wait) {
        return objectWithPlace({{"ranks", flightRanksJson(wait.ranks)},
                                {"waits_for", flightRanksJson(wait.waitsFor)},
                                {"cause", wait.cause},
                                {"steps", wait.steps}},
                               wait.place);
    };
    const auto offsetJson = [](const FlightOffset& offset) {
        return jsonObject({{"group", textOrUnknown(offset.group->name)},
                           {"earliest", offset.earliest},
                           {"latest", offset.latest},
                           {"latest_ranks", flightRanksJson(offset.latestRanks)}});
    };
    const auto guessJson = [](const std::pair<int, std::string>& guess) {
        return jsonObject({{"rank", guess.first}, {"file", guess.second}});
    };
    return jsonObject({{"dumps", flight.dumps},
                       {"compared", flight.compared},
                       {"causes", jsonArrayOf(flight.causes, causeJson)},
                       {"waits", jsonArrayOf(flight.waits, waitJson)},
                       {"missing_dumps", flightRanksJson(flight.missingDumps)},
                       {"early_dumps", flightRanksJson(flight.earlyDumps)},
                       {"buffer_starts", jsonArrayOf(flight.offsets, offsetJson)},
                       {"inferred_ranks", flightRanksJson(flight.ranksFromNames)},
                       {"guessed_ranks", jsonArrayOf(flight.guessedRanks, guessJson)}});
}

/// Those of traces, then those of dumps.
Cell faultsJson(const JobAnalysis& job)
{
    const auto numberOf = [&](std::uint32_t rank) { return job.capture->ranks[rank].number; };
    std::vector<Cell> faults;
    faults.reserve(job.matching.faults.size());
    for (const CollectiveFault& fault : job.matching.faults) {
        faults.push_back(jsonObject({{"group", textOrUnknown(fault.group)},
                                     {"sequence", fault.sequence},
                                     {"step", fault.step},
                                     {"ranks", jsonArrayOf(fault.ranks, numberOf)},
                                     {"what", fault.what}}));
    }
    if (!job.flight)
        return jsonArray(faults);
    for (const FlightCause& cause : job.flight->causes) {
        faults.push_back(jsonObject({{"group", textOrUnknown(cause.place.group->name)},
                                     {"sequence", cause.place.call->sequence},
                                     {"step", Cell()},
                                     {"ranks", flightRanksJson(cause.ranks)},
                                     {"what", cause.headline + ' ' + cause.detail}}));
    }
    return jsonArray(faults);
}

Cell findingJson(const Finding& finding)
{
    return jsonObject(
        {{"kind", finding.kind}, {"headline", finding.headline}, {"detail", textOrUnknown(finding.detail)}});
}

} // namespace

Cell collectiveJson(const std::shared_ptr<const CollectiveListing>& listing)
{
    const JobAnalysis& job = *listing->job;
    const auto straggler = [&](const Straggler& each) { return stragglerJson(listing->job, each); };
    const auto lateStart = [&](const LateStart& each) { return lateStartJson(job, each); };
    const auto pipeline = [&](const Pipeline& each) { return pipelineJson(listing->job, each); };
    return jsonObject({{"capture", job.capture->name},
                       {"step_ns", job.stepTime ? Cell(job.stepTime->median) : Cell()},
                       {"steps_inferred", job.stepTime ? Cell(job.stepTime->inferred) : Cell()},
                       {"counts", callsByOperatorJson(listing->rows)},
                       collectiveRowTable(listing),
                       {"by", kCountGroupingNames[toIndex(listing->grouping)]},
                       collectiveCountTable(listing),
                       {"stragglers", jsonArrayOf(job.skew.stragglers, straggler)},
                       {"late_starts", jsonArrayOf(job.skew.lateStarts, lateStart)},
                       {"pipelines", jsonArrayOf(job.pipelines, pipeline)},
                       {"faults", faultsJson(job)},
                       {"flight_recorder", job.flight ? flightJson(*job.flight) : Cell()},
                       {"logs", logsJson(listing->job)},
                       {"missing_ranks", jsonArrayOf(job.matching.missingRanks)},
                       {"bound_by", job.bottleneck ? Cell(kBottleneckNames[toIndex(*job.bottleneck)]) : Cell()},
                       rankBreakdownTable(*listing),
                       {"findings", jsonArrayOf(job.findings, findingJson)},
                       {"advice", jsonArrayOf(listing->advice)},
                       problemTable(job.capture->problems)});
}

} // namespace ringfire
