#pragma once

#include "core/runs/hosts/group_samples.h"

namespace ringfire {

/// A group that failed before its log listed a host, as one does whose host is down.
struct NamelessFailure {
    GroupSample sample;
    std::vector<const GroupSample*> likes; ///< one of each kind of run whose logs are named as its own is
};

/// Finds the hosts of such logs in the names of their files, if the other logs are named after their hosts.
std::vector<NamelessFailure> namelessFailuresOf(const Recording& recording, const std::vector<GroupSample>& samples,
                                                const Progress& progress);

} // namespace ringfire
