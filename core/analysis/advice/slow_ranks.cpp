#include "core/analysis/advice/detectors.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// A rank that works longer than its peers, for no cause that another detector names.
struct SlowRank {
    const Straggler* straggler = nullptr;
    Nanos excess = 0; ///< in a step
    std::optional<NodeId> node; ///< if one frame accounts for most of it
    Nanos own = 0, others = 0; ///< in that frame
};

/// By rank: how much more than its peers it spends in the host work that has detectors of its own.
std::vector<Nanos> excessOfClaimedWork(const AdviceContext& context)
{
    std::vector<Nanos> times = context.timeIn(context.claimed, false);
    const std::vector<Nanos> others = mediansOfOthers(times);
    for (std::size_t rank = 0; rank < times.size(); ++rank)
        times[rank] = std::max<Nanos>(0, times[rank] - others[rank]);
    return times;
}

std::optional<SlowRank> slowRankOf(const AdviceContext& context, const Straggler& straggler, Nanos claimedExcess)
{
    const Nanos lateness = straggler.lateness / std::ssize(context.steps);
    SlowRank slow{&straggler, lateness - claimedExcess};
    if (slow.excess < lateness / 4)
        return std::nullopt;
    const auto isUnclaimed = [&](const ExcessFrame& frame) { return !context.claimed[toIndex(frame.node)]; };
    const auto frame = std::ranges::find_if(straggler.meanwhile, isUnclaimed);
    if (frame == straggler.meanwhile.end())
        return slow;
    const std::vector<Nanos> times =
        context.timeIn(context.nodesUnderFrame(context.capture.tree.frame(frame->node)), straggler.onGpu);
    slow.own = times[straggler.rank];
    slow.others = mediansOfOthers(times)[straggler.rank];
    if (3 * (slow.own - slow.others) >= 2 * slow.excess)
        slow.node = frame->node;
    return slow;
}

/// Makes the rank like the median of its peers.
WhatIf levellingOf(const AdviceContext& context, const SlowRank& slow)
{
    const Capture& capture = context.capture;
    const std::uint32_t rank = slow.straggler->rank;
    WhatIf change{.target = WhatIf::Target::Work, .ranks = context.numbersOf({rank})};
    Nanos own = slow.own;
    Nanos excess = slow.own - slow.others;
    if (slow.node) {
        change = whatIfOfFrame(capture.frames[capture.tree.frame(*slow.node)], 1);
        change.target = WhatIf::Target::Frames;
        change.ranks = context.numbersOf({rank});
    } else {
        own = slow.straggler->onGpu ? context.timeIn(NodeSet(capture.tree.size(), true), true)[rank]
                                    : context.workOnThreads(rank);
        excess = slow.excess;
    }
    change.factor = roundedFactor(1 - static_cast<double>(excess) / static_cast<double>(std::max<Nanos>(own, 1)));
    return change;
}

std::string describeSlowRank(const AdviceContext& context, const SlowRank& slow, bool isAlone)
{
    const std::string subject = isAlone ? "it" : context.capture.ranks[slow.straggler->rank].label();
    std::string text = fmt::format("In {} {} works {} longer than the other ranks.", context.period(), subject,
                                   formatTime(slow.excess));
    if (slow.node) {
        text +=
            fmt::format(" Its {} spends {} in {}, where the other ranks spend {}.",
                        slow.straggler->onGpu ? "GPU" : "CPU", formatTime(slow.own),
                        frameWords(context.capture, *slow.node), slow.others == 0 ? "none" : formatTime(slow.others));
    } else {
        text += fmt::format(" The extra time is spread over its {}'s work.", slow.straggler->onGpu ? "GPU" : "CPU");
    }
    return context.steps.size() == 1 ? text + " Only one step was recorded, so record more to rule out chance." : text;
}

} // namespace

Detection detectSlowRanks(const AdviceContext& context)
{
    const Capture& capture = context.capture;
    if (context.job.matching.matches.empty())
        return {.whyNotChecked = std::string(kNeedsAllRanks)};
    // Each slow rank takes a pass over the others, and past these few the job has no median to speak of.
    constexpr std::size_t kMostSlowRanks = 32;
    Candidate candidate{.canComeNext = true};
    Cause& cause = candidate.cause;
    std::vector<SlowRank> slow;
    std::vector<std::uint32_t> ranks;
    const std::vector<Nanos> claimedExcess = excessOfClaimedWork(context);
    for (const Straggler& straggler : context.job.skew.stragglers) {
        const std::optional<SlowRank> one =
            slow.size() < kMostSlowRanks ? slowRankOf(context, straggler, claimedExcess[straggler.rank]) : std::nullopt;
        if (!one)
            continue;
        slow.push_back(*one);
        ranks.push_back(straggler.rank);
        cause.changes.push_back(levellingOf(context, *one));
        candidate.mostGain = std::max(candidate.mostGain, one->excess);
    }
    if (slow.empty())
        return nothingAmongRanks(context);
    const SlowRank& worst = *std::ranges::max_element(slow, {}, &SlowRank::excess);
    const Straggler& straggler = *worst.straggler;
    std::ranges::sort(ranks);
    cause.finding.headline =
        fmt::format("{} {} the others wait.", subjectWords(capture, ranks), ranks.size() == 1 ? "makes" : "make");
    cause.finding.detail = describeSlowRank(context, worst, ranks.size() == 1);
    cause.finding.evidence = context.evidenceOf(straggler.onGpu ? Metric::GpuTime : Metric::CpuTime, straggler.rank,
                                                worst.node.value_or(kRootNode));
    if (worst.node)
        setFrameOf(cause, capture, *worst.node);
    if (!context.job.pipelines.empty())
        cause.remedy = "Move layers from this stage to the others. If its work is the same as theirs, check its host.";
    else if (straggler.onGpu)
        cause.remedy = "Give every rank the same amount of work. If they already do the same work, check this GPU's "
                       "clocks and temperature.";
    else
        cause.remedy =
            "Move what only this rank does out of the step. If all run the same code, check its host for other load.";
    setRanksOf(cause, capture, ranks);
    return {{std::move(candidate)}};
}

} // namespace ringfire
