#pragma once

#include "core/analysis/advice/advice_context.h"
#include "core/analysis/advice/advice_words.h"

#include <algorithm>
#include <cmath>

// A detector names what might be slow, and the change that would fix it. The replay then decides whether it is.

namespace ringfire {

struct Candidate {
    Cause cause; ///< without its kind and its gain
    Scenario scenario; ///< made from the cause's changes when it is weighed
    /// What it cannot gain more than, whatever the replay says: usually the time that it takes in a step.
    Nanos mostGain = 0;
    std::optional<Nanos> gainBesideReplay; ///< for a fix that reorders the work, which no replay can show
    /// It is a fault in any job, and so worth listing even while other causes hide it.
    bool canComeNext = false;
    /// Fixing it lets the CPU run ahead, which hides the host's own work. So it counts only if it gains beyond that.
    bool hidesHostWork = false;
};

struct Detection {
    std::vector<Candidate> candidates;
    std::string whyNotChecked; ///< with how to record what it needs
};

/// The index of the rank with the most time. There must be one.
inline std::uint32_t worstRankOf(const std::vector<Nanos>& times)
{
    return static_cast<std::uint32_t>(std::ranges::max_element(times) - times.begin());
}

/// The indices of the ranks whose time exceeds `least`.
inline std::vector<std::uint32_t> ranksAbove(const std::vector<Nanos>& times, Nanos least)
{
    std::vector<std::uint32_t> ranks;
    for (std::uint32_t rank = 0; rank < times.size(); ++rank) {
        if (times[rank] > least)
            ranks.push_back(rank);
    }
    return ranks;
}

/// To the percent that a slider can show, from 0 to 1.
inline double roundedFactor(double factor)
{
    return std::round(100 * std::clamp(factor, 0.0, 1.0)) / 100;
}

constexpr std::string_view kNeedsGpuWork = "the trace has no GPU work. On a GPU, profile with ProfilerActivity.CUDA.";
constexpr std::string_view kReplayInDoubt = "the replay shows no gain, but it is not reliable.";
constexpr std::string_view kNeedsAllRanks = "open the traces of all ranks together.";

/// For a detector that compares ranks and has found nothing. A rank that is missing may be the one at fault.
inline Detection nothingAmongRanks(const AdviceContext& context)
{
    return {.whyNotChecked = std::string(context.job.matching.missingRanks.empty() ? "" : kNeedsAllRanks)};
}

Detection detectDataLoading(const AdviceContext& context);
Detection detectCheckpoints(const AdviceContext& context);
Detection detectGarbageCollection(const AdviceContext& context);
Detection detectCompilation(const AdviceContext& context);
Detection detectHostSyncs(const AdviceContext& context);
Detection detectPageableCopies(const AdviceContext& context);
Detection detectAllocatorCalls(const AdviceContext& context);
Detection detectLaunchBound(const AdviceContext& context);
Detection detectSlowRanks(const AdviceContext& context);
Detection detectPipelineBubble(const AdviceContext& context);
Detection detectExposedCommunication(const AdviceContext& context);
Detection detectSlowOperators(const AdviceContext& context);
Detection detectRecomputation(const AdviceContext& context);

} // namespace ringfire
