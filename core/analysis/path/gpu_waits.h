#pragma once

#include "core/analysis/path/graph_builder.h"
#include "core/analysis/path/stream_order.h"

namespace ringfire {

/// The base of what links the GPU work of one rank, once that has its points.
class RankLinker {
public:
    RankLinker(GraphBuilder& builder, std::uint32_t rank, const std::vector<StreamOrder>& streams)
        : m_builder(builder)
        , m_rankIndex(rank)
        , m_rank(builder.capture.ranks[rank])
        , m_streams(streams)
    {
    }

protected:
    [[nodiscard]] Nanos startOf(EventPlace work) const { return m_streams[work.track].startOf(work.row); }
    [[nodiscard]] Nanos endOf(EventPlace work) const { return m_streams[work.track].endOf(work.row); }
    [[nodiscard]] Awaited awaitedEndOf(EventPlace work, bool inferred) const
    {
        return {m_builder.graph.endOf(m_rankIndex, work), endOf(work), inferred};
    }

    GraphBuilder& m_builder;
    std::uint32_t m_rankIndex;
    const Rank& m_rank;
    const std::vector<StreamOrder>& m_streams;
};

/// The waits of a rank's threads for its GPU work: syncs, blocking copies and launches into a full queue.
void addGpuWaits(GraphBuilder& builder, std::uint32_t rank, const std::vector<StreamOrder>& streams);

} // namespace ringfire
