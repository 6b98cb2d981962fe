#include "core/analysis/advice/failures.h"

#include "core/analysis/advice/advice_words.h"
#include "core/analysis/flame/evidence.h"
#include "core/analysis/memory/memory_advice.h"
#include "core/analysis/memory/memory_growth.h"
#include "core/analysis/memory/memory_steps.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

ViewState memoryEvidence(const DeviceView& view, Moment moment)
{
    return {.tab = Tab::Memory,
            .metric = std::string(infoOf(Metric::LiveBytes).name),
            .rank = rankNumber(*view.capture, view.rankIndex),
            .device = view.device == view.memory().device({}) ? std::nullopt : std::optional(view.device->number),
            .moment = moment};
}

Cause outOfMemory(const DeviceView& view, const std::vector<std::uint32_t>& failedRanks, const Progress& progress)
{
    const OomDetails last = oomDetails(*view.device, progress).back();
    Cause cause{{.kind = "out-of-memory", .evidence = memoryEvidence(view, last.oom.moment)}, true};
    Finding& finding = cause.finding;
    finding.headline = view.capture->ranks.size() > 1
        ? fmt::format("The job ran out of memory on {}.", describeRanks(*view.capture, failedRanks))
        : "The job ran out of memory.";
    if (last.oom.site != kRootSite) {
        cause.frame = SourceLines(view).label(last.oom.site);
        cause.source = usersFrameAt(*view.capture, view.memory().sites[toIndex(last.oom.site)].node);
    }
    finding.detail = fmt::format("On {}, {} {}.", view.label(), cause.frame.empty() ? "an allocation" : cause.frame,
                                 last.describe());
    if (view.device->ooms.size() > 1)
        finding.detail += fmt::format(" That is the last of {}.", formatCount(view.device->ooms.size(), "failure"));
    cause.remedy = adviceOnOom(*view.device, last);
    if (cause.remedy.empty())
        cause.remedy =
            "See what is live at that moment. Then use a smaller batch, activation checkpointing or sharding.";
    setRanksOf(cause, *view.capture, failedRanks);
    return cause;
}

Cause leakOf(const DeviceView& view, const std::vector<Growth>& growth)
{
    Cause cause{{"leak", "Memory grows from step to step."}, true};
    cause.frame = SourceLines(view).label(growth[0].site);
    cause.source = usersFrameAt(*view.capture, view.memory().sites[toIndex(growth[0].site)].node);
    cause.finding.detail = fmt::format("On {}, what {} allocates {}.", view.label(), cause.frame, growth[0].describe());
    if (growth.size() > 1)
        cause.finding.detail += fmt::format(" Memory grows in {} too.", formatCount(growth.size() - 1, "other place"));
    cause.finding.evidence = memoryEvidence(view, growth[0].moment);
    cause.remedy = "Look for a list or a running sum that keeps these tensors, or a loss that keeps their graph. Keep "
                   "tensor.item() or tensor.detach().cpu() instead.";
    return cause;
}

void addMemoryFailures(const JobAnalysis& job, const Progress& progress, std::vector<Cause>& causes)
{
    const std::vector<DeviceView> views = deviceViews(job.recorded, nullptr, {});
    if (views.empty())
        return;
    std::vector<std::uint32_t> failedRanks;
    for (const DeviceView& view : views) {
        if (!view.device->ooms.empty() && (failedRanks.empty() || failedRanks.back() != view.rankIndex))
            failedRanks.push_back(static_cast<std::uint32_t>(view.rankIndex));
    }
    if (!failedRanks.empty()) {
        // A snapshot tells more of it than a log.
        std::erase_if(causes, [](const Cause& cause) { return cause.finding.kind == "out-of-memory"; });
        causes.insert(causes.begin(), outOfMemory(mostPressed(views), failedRanks, progress));
    }

    std::vector<std::uint32_t> leakingRanks;
    std::vector<Growth> worst;
    const DeviceView* worstView = nullptr;
    for (const DeviceView& view : views) {
        std::vector<Growth> growth = findGrowth(view, progress);
        if (growth.empty())
            continue;
        leakingRanks.push_back(static_cast<std::uint32_t>(view.rankIndex));
        if (!worstView || growth[0].bytes > worst[0].bytes) {
            worst = std::move(growth);
            worstView = &view;
        }
    }
    if (worstView) {
        causes.push_back(leakOf(*worstView, worst));
        setRanksOf(causes.back(), *job.capture, leakingRanks);
    }
}

const FlightCause* flightCauseOf(const JobAnalysis& job, const Finding& finding)
{
    if (!job.flight)
        return nullptr;
    const auto found = std::ranges::find(job.flight->causes, finding.headline, &FlightCause::headline);
    return found == job.flight->causes.end() ? nullptr : &*found;
}

Cause hangOf(const JobAnalysis& job, const FlightCause& flight)
{
    Cause cause{{"hang", flight.headline, flight.detail}, true, flight.ranks, flight.hosts};
    std::ranges::sort(cause.ranks);
    cause.logLine = flight.logLine;
    const auto dumped = std::ranges::find(job.logs.stackGroups, cause.ranks, &StackGroup::ranks);
    if (!cause.ranks.empty() && dumped != job.logs.stackGroups.end())
        cause.finding.detail += " py-spy found it in " + dumped->describePlace() + '.';
    return cause;
}

Cause disagreementOf(const JobAnalysis& job, const Finding& finding)
{
    Cause cause{finding, true};
    cause.finding.kind = "hang";
    setRanksOf(cause, *job.capture, job.matching.faults[0].ranks);
    cause.remedy = "Every rank of a group must make the same calls in the same order, or the job hangs.";
    return cause;
}

std::vector<Cause> causesInLogs(const JobAnalysis& job, bool areFailures)
{
    std::vector<Cause> causes;
    for (const LogFinding& found : job.logs.findings) {
        if (found.isFailure == areFailures) {
            causes.push_back({.finding = found.finding,
                              .isFailure = found.isFailure,
                              .ranks = found.ranks,
                              .hosts = found.hosts,
                              .frame = found.frame,
                              .remedy = found.remedy,
                              .logLine = found.line});
        }
    }
    return causes;
}

void addKindsThatLogsLack(const JobAnalysis& job, std::vector<Unchecked>& kinds)
{
    const JobLog none;
    const JobLog& log = job.capture->log ? *job.capture->log : none;
    const auto hasChannels = [](const LoggedProcess& process) {
        return process.socket.count + process.sharedMemory.count + process.peerToPeer.count
            + process.withGpuDirect.count + process.withoutGpuDirect.count
            > 0;
    };
    const auto lack = [&](const char* kind) {
        kinds.push_back({kind, "add the job's logs, with NCCL_DEBUG=INFO set."});
    };
    if (log.processes.empty())
        lack("link-fault");
    if (job.logs.versions.size() < 2 && log.processes.size() > 1)
        kinds.push_back({"version-mismatch", "the logs do not give the version of each rank."});
    else if (job.logs.versions.size() < 2)
        lack("version-mismatch");
    if (std::ranges::none_of(log.processes, hasChannels))
        std::ranges::for_each(std::array{"socket-transport", "shm-transport", "gdr-off"}, lack);
}

} // namespace

std::vector<Cause> failuresOf(const JobAnalysis& job, const Progress& progress)
{
    std::vector<Cause> causes;
    for (const Finding& finding : job.findings) {
        if (const FlightCause* cause = flightCauseOf(job, finding))
            causes.push_back(hangOf(job, *cause));
        else if (finding.kind == "disagreement")
            causes.push_back(disagreementOf(job, finding));
    }
    // What a log says of the network comes before a call that is only seen to be unfinished.
    const auto blamesNobody = std::ranges::find_if(causes, [](const Cause& cause) { return cause.ranks.empty(); });
    const std::vector<Cause> logged = causesInLogs(job, true);
    causes.insert(blamesNobody, logged.begin(), logged.end());
    addMemoryFailures(job, progress, causes);
    return causes;
}

std::vector<Cause> transportCausesOf(const JobAnalysis& job)
{
    return causesInLogs(job, false);
}

std::vector<Unchecked> failuresOutOfSight(const JobAnalysis& job)
{
    std::vector<Unchecked> kinds;
    const bool showsHang = !job.matching.faults.empty() || (job.capture->log && !job.capture->log->timeouts.empty());
    if (!showsHang && (!job.flight || job.flight->dumps == 0))
        kinds.push_back({"hang", "add the Flight Recorder dumps that a job writes with TORCH_FR_BUFFER_SIZE set."});
    else if (!showsHang && job.flight->causes.empty() && !job.flight->missingDumps.empty())
        kinds.push_back({"hang", "add complete dumps of all ranks."});
    addKindsThatLogsLack(job, kinds);
    const std::vector<DeviceView> views = deviceViews(job.recorded, nullptr, {});
    const auto hasHistory = [](const DeviceView& view) { return view.device->lastMoment() > 0; };
    const auto hasSteps = [](const DeviceView& view) {
        return !annotatedSteps(view).empty() || !inferredSteps(view).empty();
    };
    if (std::ranges::any_of(views, [](const DeviceView& view) { return view.device->isCutShort; })) {
        for (const char* kind : {"out-of-memory", "leak"})
            kinds.push_back({kind, "a snapshot is truncated. Copy or dump it again."});
    } else if (std::ranges::none_of(views, hasHistory)) {
        for (const char* kind : {"out-of-memory", "leak"})
            kinds.push_back({kind, "add a snapshot from torch.cuda.memory._record_memory_history()."});
    } else if (std::ranges::none_of(views, hasSteps)) {
        kinds.push_back({"leak", "record the memory of at least four steps."});
    }
    return kinds;
}

std::vector<std::string_view> kindsInDoubt(const JobAnalysis& job)
{
    std::vector<std::string_view> kinds;
    // A straggler that a loader or the like explains is listed under that cause.
    if (!job.skew.stragglers.empty())
        kinds.emplace_back("slow-rank");
    const std::shared_ptr<const JobLog>& log = job.capture->log;
    if (!log)
        return kinds;
    if (!log->timeouts.empty())
        kinds.emplace_back("hang");
    if (std::ranges::any_of(log->processes, &LoggedProcess::hasNetworkWarning))
        kinds.emplace_back("link-fault");
    // Without RDMA it is neither on nor at fault.
    if (std::ranges::none_of(log->processes, [](const LoggedProcess& one) { return one.withGpuDirect.count > 0; }))
        kinds.emplace_back("gdr-off");
    return kinds;
}

std::vector<Finding> caveatsOf(const JobAnalysis& job)
{
    // The detectors say these better, with a gain.
    constexpr auto kSaidElsewhere = std::to_array<std::string_view>(
        {"disagreement", "bottleneck", "straggler", "pipeline-bubble", "wait", "exposed"});
    std::vector<Finding> caveats = job.findings;
    std::erase_if(caveats, [&](const Finding& finding) {
        const auto isSame = [&](const LogFinding& found) { return found.finding.headline == finding.headline; };
        return flightCauseOf(job, finding) || std::ranges::any_of(job.logs.findings, isSame)
            || std::ranges::count(kSaidElsewhere, finding.kind) > 0;
    });
    return caveats;
}

} // namespace ringfire
