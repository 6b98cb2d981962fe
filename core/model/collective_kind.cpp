#include "core/model/collective_kind.h"

#include <algorithm>

namespace ringfire {

std::optional<CollectiveKind> collectiveNamed(std::string_view name)
{
    const auto* found = std::ranges::find(kCollectiveNames, name);
    if (found == kCollectiveNames.end())
        return std::nullopt;
    return static_cast<CollectiveKind>(found - kCollectiveNames.begin());
}

bool hasChunkPerRank(CollectiveKind kind)
{
    using enum CollectiveKind;
    return kind == AllGather || kind == ReduceScatter || kind == AllToAll || kind == Gather || kind == Scatter;
}

double busFactor(CollectiveKind kind, int ranks)
{
    const double others = static_cast<double>(ranks - 1) / ranks;
    if (kind == CollectiveKind::AllReduce)
        return 2 * others;
    return hasChunkPerRank(kind) ? others : 1;
}

std::optional<double> algorithmBandwidth(Bytes bytes, double nanos)
{
    return bytes > 0 && nanos > 0 ? std::optional(static_cast<double>(bytes) / nanos) : std::nullopt;
}

} // namespace ringfire
