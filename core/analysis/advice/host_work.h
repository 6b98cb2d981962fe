#pragma once

#include "core/analysis/advice/detectors.h"

namespace ringfire {

/// Work on the host that a domain of the rules marks, and that a step need not wait for.
struct HostWork {
    std::string_view domain;
    std::string_view title; ///< "Data loading"
    std::string_view singular, plural; ///< "waits for data", "wait for data"
    std::string_view remedy;
    std::string_view whyUnseen; ///< why a capture without any such frame cannot show it; empty if it can
    bool hasGpuWork = false; ///< what it launches goes with it
    std::vector<std::string_view> exceptions = {}; ///< parts of the names of frames that the remedy does not help
};

Detection detectHostWork(const AdviceContext& context, const HostWork& work);

/// The change and the words that the syncs or the pageable copies of a job share. Nothing if it has none.
std::optional<Candidate> candidateOfSites(const AdviceContext& context, SiteKind kind);

} // namespace ringfire
