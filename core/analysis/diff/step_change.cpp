#include "core/analysis/diff/step_change.h"

namespace ringfire {

StepVerdict StepChange::verdict(double leastPercent) const
{
    if (!times.base || !times.candidate)
        return StepVerdict::Unknown;
    const Nanos change = times.candidate->median - times.base->median;
    const bool isLarge =
        100 * static_cast<double>(std::abs(change)) > leastPercent * static_cast<double>(times.base->median);
    if (!isLarge || std::abs(change) <= std::max(times.base->deviation, times.candidate->deviation))
        return StepVerdict::Same;
    return change < 0 ? StepVerdict::Faster : StepVerdict::Slower;
}

std::optional<StepChange> changeOfDecidingPhase(const Sides<std::map<BatchPhase, StepTime>>& phases)
{
    std::optional<StepChange> deciding;
    std::pair<int, double> highestClaim{-1, 0};
    for (const auto& [phase, base] : phases.base) {
        const auto found = phases.candidate.find(phase);
        if (found == phases.candidate.end())
            continue;
        const StepChange change{{base, found->second}};
        const double ratio =
            static_cast<double>(found->second.median) / static_cast<double>(std::max<Nanos>(base.median, 1));
        std::pair claim{0, static_cast<double>(base.count)};
        if (change.verdict() == StepVerdict::Slower)
            claim = {2, ratio};
        else if (change.verdict() == StepVerdict::Faster)
            claim = {1, -ratio};
        if (claim > highestClaim) {
            highestClaim = claim;
            deciding = change;
        }
    }
    return deciding;
}

} // namespace ringfire
