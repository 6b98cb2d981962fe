#pragma once

#include "core/analysis/path/graph_builder.h"
#include "core/analysis/path/stream_order.h"

namespace ringfire {

/// The waits of a rank's threads for its GPU work: syncs, blocking copies and launches into a full queue.
void addGpuWaits(GraphBuilder& builder, std::uint32_t rank, const std::vector<StreamOrder>& streams);

} // namespace ringfire
