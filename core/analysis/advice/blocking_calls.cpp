// Syncs and pageable copies: the calls in which the CPU waits for the GPU.

#include "core/analysis/advice/detectors.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

Detection detectBlockingCalls(const AdviceContext& context, SiteKind kind, std::string_view headline,
                              std::string_view remedy)
{
    const std::vector<std::uint32_t> ranks = context.gpuRanks();
    if (ranks.empty())
        return {.whyNotChecked = std::string(kNeedsGpuWork)};
    const Capture& capture = context.capture;
    const IdleSite* worst = nullptr;
    std::size_t places = 0;
    std::size_t calls = 0;
    Nanos blocked = 0;
    for (const IdleSite& site : context.sites) {
        if (site.kind != kind || context.claimed[toIndex(site.node)])
            continue;
        worst = worst ? worst : &site;
        calls += site.count;
        blocked += site.blocked;
        ++places;
    }
    if (!worst)
        return {};
    Candidate candidate{.hidesHostWork = true};
    for (const std::uint32_t rank : ranks)
        candidate.mostGain = std::max(candidate.mostGain, std::min(blocked, context.starvedTimeOf(rank)));
    Cause& cause = candidate.cause;
    cause.finding.headline = headline;
    cause.remedy = remedy;
    const std::size_t perStep = std::max<std::size_t>(
        1, (calls + ranks.size() * context.steps.size() / 2) / (ranks.size() * context.steps.size()));
    const std::string name = frameWords(capture, worst->node);
    cause.finding.detail = fmt::format("In {} the CPU waits for the GPU {}{}. After {} the GPU is idle for {}.",
                                       context.period(), perStep == 1 ? "once" : fmt::format("{} times", perStep),
                                       places > 1 ? fmt::format(", in {} places", places) : "",
                                       places > 1 ? "the worst, " + name + ',' : name, formatTime(worst->idle));
    cause.finding.evidence = context.evidenceOf(Metric::CpuTime, std::nullopt, worst->node);
    setFrameOf(cause, capture, worst->node);
    cause.changes = {{WhatIf::Target::WaitsOfKind, std::string(kSiteKindNames[toIndex(kind)]), 0}};
    setRanksOf(cause, capture, ranks);
    return {{std::move(candidate)}};
}

} // namespace

Detection detectHostSyncs(const AdviceContext& context)
{
    return detectBlockingCalls(context, SiteKind::Sync, "The CPU waits for the GPU, which then runs out of work.",
                               "Keep values on the GPU, and read them every few steps or a step late. Calls such as "
                               "item(), nonzero() and synchronize() wait, and so does an if on a tensor.");
}

Detection detectPageableCopies(const AdviceContext& context)
{
    return detectBlockingCalls(context, SiteKind::PageableCopy, "Copies to or from pageable memory block the CPU.",
                               "Copy with non_blocking=True from or into pinned memory, as a DataLoader with "
                               "pin_memory=True gives it. Create constants on the GPU once.");
}

} // namespace ringfire
