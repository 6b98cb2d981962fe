#pragma once

#include "core/base/units.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ringfire {

enum class CollectiveKind : std::uint8_t {
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    Broadcast,
    Reduce,
    Gather,
    Scatter,
    SendRecv,
    Barrier,
};

/// As flags and JSON spell them, by CollectiveKind.
constexpr std::array<std::string_view, 10> kCollectiveNames{"all_reduce", "all_gather", "reduce_scatter", "alltoall",
                                                            "broadcast",  "reduce",     "gather",         "scatter",
                                                            "sendrecv",   "barrier"};

constexpr std::string_view collectiveName(CollectiveKind kind)
{
    return kCollectiveNames[static_cast<std::size_t>(kind)];
}

std::optional<CollectiveKind> collectiveNamed(std::string_view name);

/// Whether the size of a call is that of a chunk for each rank, all together.
bool hasChunkPerRank(CollectiveKind kind);

/// Bus bandwidth over algorithm bandwidth, as nccl-tests defines it.
double busFactor(CollectiveKind kind, int ranks);

/// Size over time, in GB/s of 10^9 bytes. Unknown if there is no size or no time.
std::optional<double> algorithmBandwidth(Bytes bytes, double nanos);

} // namespace ringfire
