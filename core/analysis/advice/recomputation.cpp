#include "core/analysis/advice/detectors.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

Detection detectRecomputation(const AdviceContext& context)
{
    const std::optional<NodeSet> nodes = context.nodesOf(kRecomputeDomain);
    if (!nodes)
        return {.whyNotChecked = "the rules have no domain RECOMPUTE. Use rules that extend pytorch."};
    const bool onGpu = !context.gpuRanks().empty();
    const std::vector<Nanos> times = context.timeIn(*nodes, onGpu);
    const std::uint32_t worst = worstRankOf(times);
    if (times[worst] == 0)
        return {};
    const std::vector<std::uint32_t> ranks = ranksAbove(times, 0);
    const Capture& capture = context.capture;
    const NodeId heaviest = context.heaviestIn(*nodes, worst, onGpu);
    Candidate candidate{.mostGain = times[worst] + (onGpu ? context.timeIn(*nodes, false)[worst] : 0)};
    Cause& cause = candidate.cause;
    cause.finding.headline = "Activation checkpointing runs forward work a second time.";
    cause.finding.detail = fmt::format("That takes the {} {} of {}, and saves memory in return.", onGpu ? "GPU" : "CPU",
                                       formatTime(times[worst]), context.period());
    cause.finding.evidence = context.evidenceOf(onGpu ? Metric::GpuTime : Metric::CpuTime, std::nullopt, kRootNode);
    cause.finding.evidence.domain = kRecomputeDomain;
    setFrameOf(cause, capture, heaviest);
    cause.remedy =
        "If memory allows, checkpoint fewer layers, or keep the costly operators with selective checkpointing.";
    cause.changes = {{WhatIf::Target::Domain, std::string(kRecomputeDomain), 0, {}, "Recomputation"}};
    setRanksOf(cause, capture, ranks);
    return {{std::move(candidate)}};
}

} // namespace ringfire
