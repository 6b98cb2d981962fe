#include "core/analysis/overview/job_overview.h"

#include "core/analysis/advice/failures.h"
#include "core/analysis/flame/stored_events.h"
#include "core/analysis/memory/memory_view.h"
#include "core/analysis/operators/peak_share.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <cmath>

namespace ringfire {
namespace {

std::string sentenceOnTime(const JobOverview& overview, const std::optional<StepTime>& step)
{
    const Period& period = *overview.period;
    const std::optional<std::size_t> rank = overview.filter.rank;
    const std::string where = rank ? " on " + overview.job->capture->ranks[*rank].label() : "";
    if (period.kind == Period::Kind::Range)
        return fmt::format("The selected range lasts {}.", formatTime(period.length));
    if (!step)
        return fmt::format("The recording lasts {}{}, and marks no steps.", formatTime(period.length), where);
    if (overview.filter.step)
        return fmt::format("{} {} takes {}{}.", step->inferred ? "Inferred step" : "Step", *overview.filter.step,
                           formatTime(step->median), where);
    return fmt::format("{} takes {}{}.", step->inferred ? "An inferred step" : "A step", formatTime(step->median),
                       where);
}

std::string headlineOf(const JobOverview& overview, const std::optional<StepTime>& step, const DeviceView* memory)
{
    const JobAnalysis& job = *overview.job;
    const Filter& filter = overview.filter;
    if (overview.headlineIsFailure)
        return overview.findings->failures.front().finding.headline;
    if (overview.period)
        return sentenceOnTime(overview, step);
    if (filter.step && job.stepTime)
        return fmt::format("Step {} was not recorded completely.", *filter.step);
    if (memory)
        return fmt::format("Memory peaks at {}{}.",
                           formatWeight(memory->device->live[memory->device->peak], Unit::Size),
                           memory->device->isCutShort ? " or more" : "");
    if (job.flight)
        return "The dumps show no cause of a hang.";
    if (job.logs.stackGroups.size() == 1 && job.logs.stackGroups[0].processes.size() > 1)
        return "Every rank has the same stack.";
    if (job.capture->holdsOnlyLogs())
        return "The logs show no failure.";
    return "This capture holds stacks without times.";
}

void addStepFigures(const StepTime& step, const Period& period, std::vector<KeyFigure>& figures)
{
    constexpr std::string_view kMethod =
        "A step ends when every rank has finished it and the GPU work that it launched.";
    if (step.count == 1)
        return figures.push_back({"Step", formatTime(step.median), std::string(kMethod)});
    figures.push_back(
        {fmt::format("Median of {}", formatCount(step.count, "step")), formatTime(step.median), std::string(kMethod)});
    if (formatTime(period.fastestStep) == formatTime(period.slowestStep))
        return;
    figures.push_back({"Fastest to slowest", formatTime(period.fastestStep) + " to " + formatTime(period.slowestStep),
                       fmt::format("Half of the steps lie within {} of the median. The 95th percentile is {}.",
                                   formatTime(step.deviation), formatTime(step.p95))});
}

bool hasCallsOn(const Capture& capture, bool onGpu)
{
    const auto runsThere = [onGpu](const Collective& call) { return call.work && call.work->onGpu == onGpu; };
    return std::ranges::any_of(
        capture.ranks, [&](const Rank& rank) { return std::ranges::any_of(rank.collectives.calls, runsThere); });
}

void addPartFigures(const JobOverview& overview, std::vector<KeyFigure>& figures)
{
    const std::optional<StepParts> parts = overview.period ? overview.parts.of(overview.filter.rank) : std::nullopt;
    if (!parts)
        return;
    const std::string basis = overview.basis().empty() ? "" : " It is the " + overview.basis() + '.';
    const std::string within = overview.periodName();
    if (overview.parts.onGpus)
        figures.push_back({"GPU computing", formatShare((*parts)[toIndex(StepPart::Compute)], lengthOfParts(*parts)),
                           fmt::format("The share of {} in which a compute kernel runs.{}", within, basis)});
    // A GPU's time does not show what Gloo does on the CPU beside it.
    const Capture& capture = *overview.job->capture;
    if (!hasCallsOn(capture, overview.parts.onGpus))
        return;
    const bool leavesGlooOut = overview.parts.onGpus && hasCallsOn(capture, false);
    figures.push_back({leavesGlooOut ? "Exposed on the GPU" : "Exposed communication",
                       formatTime((*parts)[toIndex(StepPart::Communication)]),
                       fmt::format("The time in {} in which communication runs and nothing is computed. That includes "
                                   "the wait for slower ranks.{}",
                                   within, basis)});
}

void addMemoryFigures(const DeviceView& view, std::vector<KeyFigure>& figures)
{
    const DeviceMemory& device = *view.device;
    const std::string where = fmt::format("It is measured on {}, over the whole history.", view.label());
    figures.push_back({device.number == kCpuDevice ? "Peak CPU memory" : "Peak memory",
                       (device.isCutShort ? "≥ " : "") + formatWeight(device.live[device.peak], Unit::Size),
                       "The most that tensors held at once. " + where});
    const auto most = std::ranges::max_element(device.reserved, {}, &ReservedChange::bytes);
    if (most != device.reserved.end() && most->bytes > 0)
        figures.push_back({"Peak reserved", formatWeight(most->bytes, Unit::Size),
                           "The most that the allocator held at once. " + where});
}

void addDumpFigures(const FlightDiagnosis& flight, std::vector<KeyFigure>& figures)
{
    figures.push_back(
        {"Dumps", formatCount(static_cast<std::int64_t>(flight.dumps)), "One for each rank that wrote one."});
    figures.push_back({"Collectives compared", formatCount(static_cast<std::int64_t>(flight.compared)),
                       "Those that were seen on two ranks or more."});
}

void addLogFigures(const JobAnalysis& job, std::vector<KeyFigure>& figures)
{
    const JobLog& log = *job.capture->log;
    std::set<std::string> hosts;
    std::set<std::string> versions = log.bareVersions;
    for (const LoggedProcess& process : log.processes) {
        hosts.insert(process.host);
        versions.insert(process.version);
    }
    versions.erase("");
    if (log.worldSize)
        figures.push_back({"Ranks", formatCount(*log.worldSize), "The size of the largest communicator in the logs."});
    if (!hosts.empty())
        figures.push_back({"Hosts", formatCount(std::ssize(hosts)), "Those that printed a line of NCCL."});
    if (!versions.empty())
        figures.push_back(
            {"NCCL", listInWords({versions.begin(), versions.end()}), "The version that the ranks print."});
}

} // namespace

std::string JobOverview::periodName() const
{
    if (period && period->kind == Period::Kind::Steps)
        return filter.step ? fmt::format("step {}", *filter.step) : "a step";
    return filter.times ? "the selected range" : "the recording";
}

std::string JobOverview::basis() const
{
    std::vector<std::string> counts;
    if (period && period->steps.size() > 1)
        counts.push_back(formatCount(period->steps.size(), "step"));
    const auto isRecorded = [](Nanos time) { return time > 0; };
    const auto ranks = static_cast<std::size_t>(period ? std::ranges::count_if(period->recorded, isRecorded) : 0);
    if (!filter.rank && ranks > 1)
        counts.push_back(formatCount(ranks, "rank"));
    return counts.empty() ? "" : "mean of " + join(counts, " and ");
}

JobOverview overviewOf(std::shared_ptr<const JobAnalysis> job, const Filter& filter, const Progress& progress,
                       const JobOverview* earlier, OverviewDepth depth)
{
    JobOverview overview{.job = std::move(job), .filter = filter, .depth = depth};
    const JobAnalysis& analysis = *overview.job;
    overview.findings = earlier && earlier->job == overview.job
        ? earlier->findings
        : std::make_shared<const PlainFindings>(PlainFindings{failuresOf(analysis, progress), caveatsOf(analysis)});
    const std::vector<Cause>& failures = overview.findings->failures;
    // A job that leaks is still running.
    overview.headlineIsFailure = !failures.empty() && failures.front().finding.kind != "leak";
    overview.period = periodOf(analysis, filter, progress);
    if (overview.period && depth == OverviewDepth::Whole)
        overview.parts = partsByRank(analysis, *overview.period, progress);
    else if (overview.period)
        overview.parts.ranks.resize(analysis.capture->ranks.size());

    const std::optional<StepTime> step = overview.period ? overview.period->stepTime : std::nullopt;
    const std::vector<DeviceView> devices =
        deviceViews(analysis.recorded, nullptr, {.rank = filter.rank, .device = filter.device});
    const DeviceView* memory = devices.empty() ? nullptr : &mostPressed(devices);
    overview.headline = headlineOf(overview, step, memory);
    if (step)
        addStepFigures(*step, *overview.period, overview.figures);
    addPartFigures(overview, overview.figures);
    if (memory)
        addMemoryFigures(*memory, overview.figures);
    if (analysis.flight && !overview.period)
        addDumpFigures(*analysis.flight, overview.figures);
    if (analysis.capture->log && !overview.period)
        addLogFigures(analysis, overview.figures);
    return overview;
}

std::vector<KeyFigure> peakFiguresOf(const Capture& capture, const Filter& filter, const Peaks& peaks,
                                     const Progress& progress)
{
    if (!storedRanksOf(capture, filter.rank).empty())
        return {};
    const PeakShare share = peakShareOf(capture, filter, peaks, progress);
    std::vector<KeyFigure> figures;
    if (share.timeAtPeak && share.shareOfPeakFlops()) {
        const std::string atLeast = share.modelledTime < share.gpuTime ? "≥ " : "";
        figures.push_back(
            {"Of peak FLOP/s", atLeast + formatShare(std::llround(*share.timeAtPeak), share.elapsed),
             "The FLOPs of matrix products, convolutions and attention, over what the GPUs could do in the "
             "same time. FLOPs that are not counted make it a lower bound."});
    }
    if (share.modelledTime > 0) {
        figures.push_back({"With a formula", formatShare(share.modelledTime, share.gpuTime),
                           "The share of GPU time, without communication, whose FLOPs or bytes are known. The "
                           "Operators view lists the rest."});
    }
    return figures;
}

std::string_view partName(StepPart part, bool onGpus)
{
    constexpr std::array<std::string_view, 4> kOnGpus{"Compute", "Exposed communication", "Copies", "Idle"};
    return !onGpus && part == StepPart::Compute ? "Everything else" : kOnGpus[toIndex(part)];
}

} // namespace ringfire
