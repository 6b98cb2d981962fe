#pragma once

#include "core/model/plan.h"
#include "core/model/recording.h"

namespace ringfire {

struct CollectiveRow;

/// The groups of a job's collectives, each with what was called on it. Rows without a kind or a size are left out.
std::vector<TracedGroupCalls> groupCallsOf(const std::vector<CollectiveRow>& table, std::optional<int> worldSize);

/// The groups that can run at once, with the calls of them all. A grouping of all ranks has no name.
struct GroupingCalls {
    Grouping grouping;
    std::vector<const TracedGroupCalls*> calls;
};

/// Puts together the groups that have one size and description, and no rank in common. Empty if the ranks of some
/// group are unknown.
std::vector<GroupingCalls> groupingsOf(const Recording& recording, bool onCpus);

} // namespace ringfire
