#include "core/load/richness.h"

#include <algorithm>

namespace ringfire {

Richness richnessOf(const Capture& capture)
{
    const auto has = [&](auto holds) { return std::ranges::any_of(capture.ranks, holds); };
    const bool hasJobEvents = has([](const Rank& rank) { return !rank.streams.empty() || !rank.steps.empty(); });
    const bool hasCollectives = has([](const Rank& rank) { return rank.flight || !rank.collectives.calls.empty(); });
    const bool hasMemory = has([](const Rank& rank) { return rank.format.evidence == Evidence::Memory; });
    const bool hasEvents = has([](const Rank& rank) { return rank.samples.empty() && !rank.threads.empty(); });
    return {hasJobEvents, hasCollectives, hasMemory, hasEvents, capture.log != nullptr, capture.ranks.size()};
}

} // namespace ringfire
