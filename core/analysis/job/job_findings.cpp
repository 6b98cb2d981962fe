#include "core/analysis/flame/evidence.h"
#include "core/analysis/job/job_analysis.h"
#include "core/base/text.h"
#include "core/model/frame_view.h"
#include "core/model/mesh.h"
#include "core/model/short_name.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

std::string capitalised(std::string text)
{
    if (text.starts_with("rank"))
        text[0] = 'R';
    return text;
}

void addLogFindings(const JobAnalysis& job, std::vector<Finding>& findings)
{
    for (const LogFinding& found : job.logs.findings)
        findings.push_back(found.finding);
}

void addFaults(const JobAnalysis& job, std::vector<Finding>& findings)
{
    const std::vector<CollectiveFault>& faults = job.matching.faults;
    if (faults.empty())
        return;
    std::string detail = fmt::format("At {}, {}.", faults[0].place(), faults[0].what);
    if (faults.size() > 1)
        detail += fmt::format(" They disagree in {} too.", formatCount(faults.size() - 1, "other place"));
    findings.push_back({"disagreement", "The ranks disagree on their collectives.", detail});
}

void addBottleneck(const JobAnalysis& job, std::vector<Finding>& findings)
{
    if (!job.pacingRank)
        return;
    const StepBreakdown& whole = job.breakdowns[*job.pacingRank].whole;
    const GpuBreakdown& gpu = job.breakdowns[*job.pacingRank].busiestGpu;
    const auto share = [&](Nanos part) { return formatShare(part, gpu.total()); };
    const std::string device = gpu.total() < whole.gpu.total() ? "busiest GPU" : "GPU";
    const std::string subject = job.capture->ranks.size() > 1 && gpu.exposed() + gpu.overlapped > 0
        ? fmt::format("On {}, which waits least for the others, the {}", job.capture->ranks[*job.pacingRank].label(),
                      device)
        : "The " + device;
    const auto flameOf = [&](Metric metric) { return flameEvidence(*job.capture, metric, job.pacingRank); };
    Finding finding{.kind = "bottleneck", .evidence = flameOf(Metric::GpuTime)};
    if (!job.bottleneck && job.lacksGpuEvents(*job.pacingRank)) {
        findings.push_back(
            {"few-gpu-events", "The trace holds too little GPU work to show the bottleneck.",
             fmt::format("{} has events over only {} of the {} that were recorded. For the rest, either "
                         "the CPU works alone or the trace lacks GPU events.",
                         subject, formatTime(gpu.total()), formatTime(job.recordedTime(*job.pacingRank))),
             std::nullopt, flameOf(Metric::GpuTime)});
        return;
    }
    if (!job.bottleneck) {
        findings.push_back(
            {"stalled", "The trace does not show why the GPU is idle.",
             fmt::format("{} runs nothing recorded for {} of the time, while its next work has been launched, the CPU "
                         "is waiting for it, or no launch is recorded. The trace may lack the kernels of a CUDA graph "
                         "or of earlier launches, or the GPU may be shared.",
                         subject, share(gpu.stalled)),
             std::nullopt, flameOf(Metric::GpuIdle)});
        return;
    }
    switch (*job.bottleneck) {
    case Bottleneck::Cpu:
        finding.headline = "The job is CPU-bound.";
        finding.detail = fmt::format("{} is idle {} of the time", subject, share(gpu.idle));
        if (gpu.unqueued > 0)
            finding.detail += fmt::format(", and for another {} it only communicates, with no other work queued",
                                          share(gpu.unqueued));
        finding.detail += '.';
        if (whole.launchDelay)
            finding.detail +=
                fmt::format(" Work starts a median of {} after its launch.", formatTime(whole.launchDelay->median));
        finding.evidence = flameOf(Metric::GpuIdle);
        break;
    case Bottleneck::Compute:
        finding.headline = "The job is compute-bound.";
        finding.detail = fmt::format("{} computes {} of the time, and is idle for {}.", subject,
                                     share(gpu.compute + gpu.overlapped), share(gpu.idle));
        break;
    case Bottleneck::Communication:
        finding.headline = "The job is communication-bound.";
        finding.detail = fmt::format("{} spends {} of the time in communication that holds other work up.", subject,
                                     share(gpu.blocking));
        if (job.capture->ranks.size() == 1)
            finding.detail += " That may be the wait for a slower rank.";
        finding.evidence = flameOf(Metric::ExposedComm);
        break;
    case Bottleneck::Copies:
        finding.headline = "The job is bound by copies.";
        finding.detail = fmt::format("{} does nothing but copy for {} of the time.", subject, share(gpu.copies));
        break;
    }
    findings.push_back(std::move(finding));
}

Finding stragglerFinding(const JobAnalysis& job, const Straggler& straggler)
{
    constexpr std::size_t kNameLength = 60;
    const Capture& capture = *job.capture;
    Finding finding{"straggler", capitalised(labelInMesh(capture.ranks[straggler.rank])) + " makes the others wait."};
    finding.detail =
        fmt::format("Over the recording it works {} longer than the other ranks, which is {} of the recorded time.",
                    formatTime(straggler.lateness), formatShare(straggler.lateness, job.skew.stepTime));
    if (job.stepTime && job.stepTime->count == 1)
        finding.detail += " That is in the only step recorded, so record more to rule out chance.";
    if (!straggler.calls.empty()) {
        const CallId latest = straggler.calls[0].worst;
        const Phase phase = callOf(capture, latest).phase;
        const std::string pass = phase <= Phase::Optimizer ? fmt::format(", in {}", kPhaseNames[toIndex(phase)]) : "";
        finding.detail += fmt::format(" It arrives latest at {}{}.", describeCall(capture, latest), pass);
    }
    if (straggler.waitCaused > 0)
        finding.detail += fmt::format(" The others wait {} for it in all.", formatTime(straggler.waitCaused));
    if (!straggler.meanwhile.empty()) {
        const ExcessFrame& frame = straggler.meanwhile[0];
        finding.detail +=
            fmt::format(" {} its {} spends {} in {}, where the other ranks spend {}.",
                        straggler.frameExplainsIt() ? "Before those collectives"
                                                    : "No single frame explains it. The largest difference:",
                        straggler.onGpu ? "GPU" : "CPU", formatTime(frame.own),
                        elideMiddle(shortName(capture.frames[capture.tree.frame(frame.node)]), kNameLength),
                        frame.others == 0 ? "none" : formatTime(frame.others));
        const std::optional<FrameId> caller = usersFrameAt(capture, capture.tree.parent(frame.node));
        if (caller && straggler.frameExplainsIt())
            finding.detail +=
                fmt::format(" That is called from {}.", elideMiddle(shortName(capture.frames[*caller]), kNameLength));
        const Metric metric = straggler.onGpu ? Metric::GpuTime : Metric::CpuTime;
        finding.evidence = flameEvidence(capture, metric, straggler.rank, frame.node);
    }
    return finding;
}

void addSkew(const JobAnalysis& job, std::vector<Finding>& findings)
{
    const Skew& skew = job.skew;
    std::vector<std::uint32_t> rest;
    for (std::size_t i = 0; i < skew.stragglers.size(); ++i) {
        if (i < kMostFindingsOfAKind)
            findings.push_back(stragglerFinding(job, skew.stragglers[i]));
        else
            rest.push_back(skew.stragglers[i].rank);
    }
    if (!rest.empty())
        findings.push_back(
            {"straggler", "More ranks are stragglers.", "They are " + describeRanks(*job.capture, rest) + '.'});
    for (std::size_t i = 0; i < std::min(skew.lateStarts.size(), kMostFindingsOfAKind); ++i) {
        const LateStart& start = skew.lateStarts[i];
        findings.push_back(
            {"late-start", capitalised(job.capture->ranks[start.rank].label()) + " started late.",
             fmt::format("It reached the first collective {} after the earliest rank. That skew dates from "
                         "before the capture, and does not show that the rank is slow.",
                         formatTime(start.delay))});
    }
}

void addPipeline(const JobAnalysis& job, std::vector<Finding>& findings)
{
    if (job.pipelines.empty())
        return;
    const Pipeline& pipeline = pacingPipeline(job.pipelines);
    const PipelineStage& busiest = pipeline.busiest();
    const PipelineStage& idlest = *std::ranges::min_element(pipeline.stages, {}, &PipelineStage::busy);
    const std::string_view span = pipeline.hasSteps ? "a step" : "the recording";
    findings.push_back(
        {"pipeline-bubble",
         fmt::format("The pipeline's bubble is {} of {}.", formatShare(pipeline.bubble(), pipeline.step), span),
         fmt::format("Of {} in {}, the busiest of its {}, on {}, works for {}, and the least busy for {}.",
                     formatTime(pipeline.step), span, formatCount(pipeline.stages.size(), "stage"),
                     labelInMesh(job.capture->ranks[busiest.rank]), formatTime(busiest.busy),
                     formatTime(idlest.busy))});
}

void addWait(const JobAnalysis& job, std::vector<Finding>& findings)
{
    Nanos time = 0;
    Nanos wait = 0;
    Nanos inherited = 0;
    for (const Match& match : job.matching.matches) {
        for (const CallId id : match.calls) {
            const std::optional<Nanos> own = job.matching.waitOf(*job.capture, id);
            wait += own.value_or(0);
            inherited += match.inherited ? own.value_or(0) : 0;
            time += own ? *own + *job.matching.transferOf(*job.capture, id) : 0;
        }
    }
    if (time == 0)
        return;
    findings.push_back(
        {"wait", fmt::format("{} of the time in collectives is waiting for other ranks.", formatShare(wait, time)),
         fmt::format("Summed over ranks and steps, transfer takes {} of {}.{}", formatTime(time - wait),
                     formatTime(time),
                     inherited > wait / 2
                         ? " Most of the wait is in the first collective, whose skew may date from before the capture."
                         : job.skew.stragglers.empty()
                         ? " In the collectives that were matched across ranks, no rank is consistently late."
                         : "")});
}

void addExposure(const JobAnalysis& job, std::vector<Finding>& findings)
{
    GpuBreakdown gpu;
    for (const RankBreakdown& rank : job.breakdowns)
        gpu += rank.whole.gpu;
    if (gpu.exposed() == 0 || !job.pacingRank)
        return;
    findings.push_back({"exposed",
                        fmt::format("{} of communication overlaps no compute.",
                                    formatShare(gpu.exposed(), gpu.exposed() + gpu.overlapped)),
                        fmt::format("Summed over ranks and steps that is {}. For {} other work waits for it, and for "
                                    "{} the GPU has no other work queued.",
                                    formatTime(gpu.exposed()), formatTime(gpu.blocking), formatTime(gpu.unqueued)),
                        std::nullopt, flameEvidence(*job.capture, Metric::ExposedComm)});
}

/// A rank that cannot be set beside the others may be the very one that they wait for.
void addUnjudgedRanks(const JobAnalysis& job, std::vector<Finding>& findings)
{
    const Capture& capture = *job.capture;
    std::vector<std::uint32_t> unmatched;
    std::vector<std::uint32_t> untimed;
    for (std::uint32_t rank = 0; capture.ranks.size() > 1 && rank < capture.ranks.size(); ++rank) {
        bool joins = false;
        bool matches = false;
        bool lacksTime = false;
        for (CallId id{rank, 0}; id.index < capture.ranks[rank].collectives.calls.size(); ++id.index) {
            const Collective& call = callOf(capture, id);
            const Match* match = job.matching.matchOf(id);
            joins |= call.call && call.kind != CollectiveKind::SendRecv && call.groupSize != 1;
            matches |= match != nullptr;
            lacksTime |= match && !isFromDump(call) && !call.duration
                && std::ranges::any_of(match->calls,
                                       [&](CallId peer) { return callOf(capture, peer).duration.has_value(); });
        }
        if (joins && !matches)
            unmatched.push_back(rank);
        if (lacksTime)
            untimed.push_back(rank);
    }
    if (!unmatched.empty())
        findings.push_back(
            {"unmatched-ranks",
             fmt::format("No collective of {} was found on another rank.", describeRanks(capture, unmatched)),
             "The traces may cover different steps, or lack GPU events. The slowest rank may be among these, and then "
             "some wait counts as "
             "transfer."});
    if (!untimed.empty())
        findings.push_back({"untimed-ranks",
                            fmt::format("Some collectives have no duration on {}.", describeRanks(capture, untimed)),
                            "The trace may be truncated, or lack its GPU events. Those collectives are not split into "
                            "wait and transfer, and no straggler can show in them."});
}

void addMissingRanks(const JobAnalysis& job, std::vector<Finding>& findings)
{
    const std::vector<int>& missing = job.matching.missingRanks;
    if (missing.empty() || std::ranges::all_of(job.capture->ranks, [](const Rank& rank) {
            return std::ranges::all_of(rank.collectives.calls, isFromDump);
        }))
        return;
    findings.push_back(
        {"missing-ranks",
         fmt::format("{} {} missing.", capitalised(describeRanks(missing)), missing.size() == 1 ? "is" : "are"),
         job.capture->ranks.size() == 1
             ? "One rank's trace cannot tell wait from transfer. Open the traces of all ranks together."
             : "The slowest rank may be among them, and then some wait counts as transfer."});
}

} // namespace

std::vector<Finding> findingsOf(const JobAnalysis& job)
{
    std::vector<Finding> findings = job.flight ? flightFindings(*job.flight) : std::vector<Finding>();
    for (const auto add : {addLogFindings, addFaults, addUnjudgedRanks, addBottleneck, addSkew, addPipeline, addWait,
                           addExposure, addMissingRanks})
        add(job, findings);
    return findings;
}

} // namespace ringfire
