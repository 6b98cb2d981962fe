#include "core/report/tables/skew_tree.h"

#include "core/analysis/flame/evidence.h"
#include "core/model/mesh.h"
#include "core/model/short_name.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

struct SkewRow {
    std::string text;
    std::size_t depth = 0;
    std::optional<Nanos> lateness, own, others;
    std::optional<ViewState> evidence;
};

ViewState lateCallEvidence(const CollectiveListing& listing, CallId call)
{
    return callEvidence(*listing.job->capture, call,
                        {.rank = call.rank, .step = listing.filter.step, .times = listing.filter.times});
}

void appendStraggler(std::vector<SkewRow>& rows, const CollectiveListing& listing, const Straggler& straggler)
{
    constexpr std::size_t kMostCalls = 5;
    const Capture& capture = *listing.job->capture;
    rows.push_back(
        {fmt::format("{} is late by {}, or {} of step time, and the others wait {} for it",
                     labelInMesh(capture.ranks[straggler.rank]), formatTime(straggler.lateness),
                     formatShare(straggler.lateness, listing.job->skew.stepTime), formatTime(straggler.waitCaused))});
    for (const LateCalls& late : std::span(straggler.calls).first(std::min(kMostCalls, straggler.calls.size()))) {
        rows.push_back({.text = fmt::format("{}, late in {}", describeLateCalls(*listing.job, straggler, late),
                                            formatCount(late.count, "call")),
                        .depth = 1,
                        .lateness = late.lateness,
                        .evidence = lateCallEvidence(listing, late.worst)});
    }
    const Metric metric = straggler.onGpu ? Metric::GpuTime : Metric::CpuTime;
    const Filter ownRank{.rank = straggler.rank, .times = listing.filter.times};
    for (const ExcessFrame& frame : straggler.meanwhile) {
        rows.push_back({.text = fmt::format("meanwhile its {} is in {}", straggler.onGpu ? "GPU" : "CPU",
                                            shortName(capture.frames[capture.tree.frame(frame.node)])),
                        .depth = 1,
                        .own = frame.own,
                        .others = frame.others,
                        .evidence = flameEvidence(capture, metric, ownRank, frame.node)});
    }
}

void appendPipeline(std::vector<SkewRow>& rows, const Capture& capture, const Pipeline& pipeline)
{
    rows.push_back({fmt::format("The pipeline's bubble is {} of {}", formatWeight(pipeline.bubble(), Unit::Time),
                                formatTime(pipeline.step))});
    for (std::size_t number = 0; number < pipeline.stages.size(); ++number) {
        const PipelineStage& stage = pipeline.stages[number];
        const Rank& rank = capture.ranks[stage.rank];
        rows.push_back(
            {.text = fmt::format("stage {}, on {}, is busy for", number, labelInMesh(rank)),
             .depth = 1,
             .own = stage.busy,
             .evidence = flameEvidence(capture, rank.streams.empty() ? Metric::CpuTime : Metric::GpuTime, stage.rank)});
    }
}

} // namespace

Table skewTree(const std::shared_ptr<const CollectiveListing>& listing)
{
    constexpr std::size_t kMostFaults = 100;
    const JobAnalysis& job = *listing->job;
    std::vector<SkewRow> rows;
    for (const CollectiveFault& fault :
         std::span(job.matching.faults).first(std::min(kMostFaults, job.matching.faults.size()))) {
        rows.push_back({"The ranks disagree at " + fault.place()});
        rows.push_back({fault.what, 1});
    }
    for (const Straggler& straggler : job.skew.stragglers)
        appendStraggler(rows, *listing, straggler);
    for (const LateStart& start : job.skew.lateStarts) {
        rows.push_back({.text = job.capture->ranks[start.rank].label() + " started late, before the capture began",
                        .lateness = start.delay,
                        .evidence = lateCallEvidence(*listing, start.call)});
    }
    if (!job.pipelines.empty())
        appendPipeline(rows, *job.capture, pacingPipeline(job.pipelines));

    TableOf<SkewRow> table("skew", std::move(rows));
    table.addShown("Evidence", Quantity::Text, &SkewRow::text).tip(&SkewRow::text).stress([](const SkewRow& row) {
        return row.depth == 0 ? Stress::Strong : Stress::None;
    });
    table.addShown("Late by", Quantity::Time, &SkewRow::lateness).unknown("");
    table.addShown("This rank", Quantity::Time, &SkewRow::own).unknown("");
    table.addShown("Other ranks", Quantity::Time, &SkewRow::others).unknown("");
    table.depth = table.byRow(&SkewRow::depth);
    table.evidence = table.byRow(&SkewRow::evidence);
    table.whenEmpty = job.matching.matches.empty()
        ? "No collective is seen on more than one rank, so none can be called late."
        : "No rank is consistently late, beyond the normal variation between ranks.";
    return table;
}

} // namespace ringfire
