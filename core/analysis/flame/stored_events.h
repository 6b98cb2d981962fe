#pragma once

#include "core/analysis/flame/scene.h"
#include "core/table/view_state.h"

// The ranks of a large pack open as digests, and get their events when something needs them.

namespace ringfire {

/// Indices into Capture::ranks.
using RankIndices = std::vector<std::size_t>;

/// Those whose events are still in a pack, among all or only one.
RankIndices storedRanksOf(const Capture& capture, std::optional<std::size_t> onlyRank = {});
/// Those of them whose events must be in memory to show a view, of which `request` is the meaning.
RankIndices storedRanksNeededFor(const ViewState& view, const SceneRequest& request);

/// A copy with the same frames and nodes, in which some ranks have their events. With none, the capture itself.
/// Throws an Error before it starts if they would not fit in memory.
std::shared_ptr<const Capture> withRestoredEvents(const std::shared_ptr<const Capture>& capture,
                                                  const RankIndices& ranks, Progress& progress);

} // namespace ringfire
