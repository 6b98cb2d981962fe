#include "core/analysis/advice/detectors.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

std::string warningOnOverhead(const AdviceContext& context)
{
    return context.hasPythonStacks
        ? "The profiler's own overhead may be the cause, because it recorded Python stacks. Profile without with_stack "
          "to be sure."
        : "The profiler adds to the cost of each operator, so compare with the step's time without it.";
}

/// The mean over the ranks of the time without work that no sync and no long gap accounts for.
Nanos idleBetweenLaunches(const AdviceContext& context, const std::vector<std::uint32_t>& ranks)
{
    Nanos idle = 0;
    for (const std::uint32_t rank : ranks)
        idle += context.starvedTimeOf(rank) / std::ssize(ranks);
    for (const IdleSite& site : context.sites)
        idle -= site.idle;
    return std::max<Nanos>(idle, 0);
}

Candidate manySmallLaunches(const AdviceContext& context)
{
    const std::vector<std::uint32_t> ranks = context.gpuRanks();
    const TimeRange times = context.timesOf(ranks[0]);
    std::vector<Nanos> durations;
    for (const GpuTrack& stream : context.capture.ranks[ranks[0]].streams) {
        for (std::size_t row = 0; row < stream.starts.size(); ++row) {
            if (stream.launchThreads[row] != GpuTrack::kNoThread && times.contains(stream.launchTimes[row]))
                durations.push_back(stream.ends[row] - stream.starts[row]);
        }
    }
    Candidate candidate{.mostGain = idleBetweenLaunches(context, ranks)};
    Cause& cause = candidate.cause;
    cause.finding.headline = "The CPU launches work more slowly than the GPU runs it.";
    cause.finding.detail = fmt::format("In {} it launches {} kernels and copies, and half of them take under {}. {}",
                                       context.period(), formatCount(std::ssize(durations) / std::ssize(context.steps)),
                                       formatTime(medianOf(durations)), warningOnOverhead(context));
    cause.finding.evidence = {.tab = Tab::Timeline, .timeline = {.showsCriticalPath = true}};
    cause.remedy =
        "Launch fewer and larger kernels, with torch.compile, CUDA graphs, a fused optimizer or a larger batch.";
    // Launching only has to keep pace with the GPU. Any faster, it would hide other causes and take their gains.
    const Nanos launching = std::max<Nanos>(context.workOnThreads(ranks[0], kLongestLaunchGap), 1);
    const double factor = 1 - static_cast<double>(candidate.mostGain) / static_cast<double>(launching);
    cause.changes = {{WhatIf::Target::Launching, "", roundedFactor(factor)}};
    setRanksOf(cause, context.capture, ranks);
    return candidate;
}

/// Only the part of the frame that leaves the GPU idle is taken away.
Candidate longGapAt(const AdviceContext& context, const IdleSite& site)
{
    const Capture& capture = context.capture;
    const std::vector<std::uint32_t> ranks = context.gpuRanks();
    const FrameId frame = capture.tree.frame(site.node);
    const std::vector<Nanos> times = context.timeIn(context.nodesUnderFrame(frame), false);
    const Nanos longest = std::max<Nanos>(std::ranges::max(times), 1);
    std::vector<std::uint32_t> slow;
    std::ranges::copy_if(ranks, std::back_inserter(slow),
                         [&](std::uint32_t rank) { return times[rank] >= longest / 4; });
    const Nanos idle = site.idle * std::ssize(ranks) / std::max<Nanos>(std::ssize(slow), 1);

    Candidate candidate{.mostGain = std::min(idle, longest)};
    Cause& cause = candidate.cause;
    cause.finding.headline = fmt::format("The GPU is idle while the CPU runs {}.", frameWords(capture, frame));
    cause.finding.detail =
        fmt::format("The GPU is idle there for {} of {}, in gaps of over a millisecond. {}", formatTime(idle),
                    context.period(), context.hasPythonStacks ? warningOnOverhead(context) : "");
    cause.finding.detail.erase(cause.finding.detail.find_last_not_of(' ') + 1);
    cause.finding.evidence = context.evidenceOf(Metric::CpuTime, std::nullopt, site.node);
    setFrameOf(cause, capture, site.node);
    cause.remedy = capture.frames[frame].kind == FrameKind::Runtime
        ? "A launch can be this slow when it loads its kernel for the first time. If these are the first steps, "
          "profile later ones."
        : "Do less of this in each step, or do it while the GPU has work queued.";
    const double factor = 1 - static_cast<double>(candidate.mostGain) / static_cast<double>(longest);
    cause.changes = {{WhatIf::Target::Frames, patternOfFrame(capture.frames[frame]), roundedFactor(factor),
                      context.numbersOf(slow), frameWords(capture, frame)}};
    setRanksOf(cause, capture, slow);
    return candidate;
}

} // namespace

Detection detectLaunchBound(const AdviceContext& context)
{
    if (context.gpuRanks().empty())
        return {.whyNotChecked = std::string(kNeedsGpuWork)};
    Detection detection{{manySmallLaunches(context)}};
    const auto gap = std::ranges::find_if(context.sites, [&](const IdleSite& site) {
        const Frame frame = context.capture.frames[context.capture.tree.frame(site.node)];
        // The runtime's syncs, copies and allocations have detectors of their own.
        const bool isOtherRuntimeCall = frame.kind == FrameKind::Runtime && !contains(frame.name, "Launch");
        return site.kind == SiteKind::Gap && site.node != kRootNode && !context.claimed[toIndex(site.node)]
            && !isOtherRuntimeCall;
    });
    if (gap != context.sites.end())
        detection.candidates.push_back(longGapAt(context, *gap));
    return detection;
}

} // namespace ringfire
