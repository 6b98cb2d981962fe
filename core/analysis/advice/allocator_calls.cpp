#include "core/analysis/advice/detectors.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// What PyTorch's caching allocators call when their caches cannot serve a request.
constexpr auto kAllocatorCalls = std::to_array<std::string_view>(
    {"cudaMalloc", "cudaFree", "cudaHostAlloc", "cudaMallocHost", "cudaFreeHost", "cuMemCreate", "cuMemMap",
     "cuMemUnmap", "cuMemSetAccess", "cuMemRelease", "hipMalloc", "hipFree", "hipHostMalloc", "hipHostFree"});

} // namespace

Detection detectAllocatorCalls(const AdviceContext& context)
{
    if (context.gpuRanks().empty())
        return {.whyNotChecked = std::string(kNeedsGpuWork)};
    const Capture& capture = context.capture;
    std::vector<bool> frames(capture.frames.size());
    std::string pattern;
    for (std::size_t index = 0; index < frames.size(); ++index) {
        const Frame frame = capture.frames[toId<FrameId>(index)];
        frames[index] = frame.kind == FrameKind::Runtime
            && std::ranges::count(kAllocatorCalls, frame.name.substr(0, frame.name.find('_'))) > 0;
        if (frames[index])
            pattern += (pattern.empty() ? "" : "|") + patternOfFrame(frame);
    }
    const NodeSet nodes = nodesUnder(capture.tree, frames);
    const std::vector<Nanos> times = context.timeIn(nodes, false);
    const std::uint32_t worst = worstRankOf(times);
    if (times[worst] == 0)
        return {};
    const std::vector<std::uint32_t> ranks = ranksAbove(times, times[worst] / 4);
    const NodeId heaviest = context.heaviestIn(nodes, worst, false);
    Candidate candidate{.mostGain = times[worst], .canComeNext = true};
    Cause& cause = candidate.cause;
    cause.finding.headline = "The allocator asks the driver for memory during the step.";
    cause.finding.detail =
        fmt::format("{} {} up to {} of {} in such calls, most in {}. Freeing memory also waits for the GPU.",
                    subjectWords(capture, ranks), isSingularSubject(capture, ranks) ? "spends" : "spend",
                    formatTime(times[worst]), context.period(), frameWords(capture, heaviest));
    cause.finding.evidence = context.evidenceOf(Metric::CpuTime, worst, heaviest);
    setFrameOf(cause, capture, heaviest);
    cause.remedy =
        "Remove calls of empty_cache(). If memory is nearly full, use less of it or set "
        "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True. If these are the first steps, profile later ones.";
    cause.changes = {{WhatIf::Target::Frames, pattern, 0, {}, "The allocator's calls"},
                     {WhatIf::Target::Waits, pattern, 0, {}, "Freeing memory"}};
    setRanksOf(cause, capture, ranks);
    return {{std::move(candidate)}};
}

} // namespace ringfire
