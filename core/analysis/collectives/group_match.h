#pragma once

#include "core/analysis/collectives/collective_match.h"

#include <set>

namespace ringfire {

/// What each of a rank's groups asks about it, worked out once.
struct MemberFacts {
    bool lostEvents = false; ///< so a call that is missing from its file may only have been lost
    bool namesAllGroups = false;
    std::optional<TimeRange> cpuSpan;
    std::set<std::uint32_t> groupsWithSends; ///< or receives, in its trace
    std::set<std::int64_t> profilerSteps;
};

/// By rank.
std::vector<MemberFacts> memberFactsOf(const Capture& capture, const Progress& progress);

/// Adds the matches of a group that the traces name, and the places where its ranks disagree.
void matchGroup(const Capture& capture, const std::vector<MemberFacts>& members, const GroupCalls& calls,
                const Progress& progress, Matching& out);

} // namespace ringfire
