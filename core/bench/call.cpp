#include "core/bench/call.h"

#include <algorithm>

namespace ringfire::bench {

std::size_t Call::bytes() const
{
    return chunkBytes() * (hasChunkPerRank(kind) ? static_cast<std::size_t>(ranks) : 1);
}

std::size_t Call::sendBytes() const
{
    return kind == CollectiveKind::AllGather || kind == CollectiveKind::Gather ? chunkBytes() : bytes();
}

std::size_t Call::receiveBytes() const
{
    return kind == CollectiveKind::ReduceScatter || kind == CollectiveKind::Scatter ? chunkBytes() : bytes();
}

Call::Offsets Call::offsets(std::size_t areaBytes, std::size_t iteration) const
{
    const std::size_t stride = areaFor(bytes());
    const std::size_t step = iteration % (areaBytes / stride) * stride;
    if (!inPlace)
        return {step, areaBytes + step};
    const std::size_t ownChunk = static_cast<std::size_t>(rank) * chunkBytes();
    return {step + (sendBytes() < bytes() ? ownChunk : 0), step + (receiveBytes() < bytes() ? ownChunk : 0)};
}

std::size_t areaFor(std::size_t bytes)
{
    constexpr std::size_t kAlignment = 256;
    return (std::max<std::size_t>(bytes, 1) + kAlignment - 1) / kAlignment * kAlignment;
}

} // namespace ringfire::bench
