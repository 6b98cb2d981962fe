#pragma once

#include "core/analysis/path/graph_builder.h"

namespace ringfire {

/// The two points of a collective's work on one rank.
struct WorkPoints {
    PointId start{}, end{};
};

/// Adds the points of the calls that Gloo ran for a rank, and what their starts depend on.
std::map<EventPlace, WorkPoints> addGlooWork(GraphBuilder& builder, std::uint32_t rank);

/// When the caller of a send or a receive began to wait for it. Its event stays open until that wait ends.
Nanos waitStartOfOpenCall(const GraphBuilder& builder, CallId id);

/// Makes the caller wait for Gloo's work, which in the graph has ended at `done`, by the rank's clock.
void addGlooWait(GraphBuilder& builder, CallId id, PointId end, Nanos done);

/// A thread that stands still for longer than this is not just between two calls.
constexpr Nanos kShortestPause = 200'000;

} // namespace ringfire
