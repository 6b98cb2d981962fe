#pragma once

#include "core/analysis/advice/advice.h"

namespace ringfire {

/// Hangs, ranks that disagree, the failures in logs, running out of memory, and then leaks. They need no critical path.
std::vector<Cause> failuresOf(const JobAnalysis& job, const Progress& progress);
/// The slow transports that logs show. No gain is known for them.
std::vector<Cause> transportCausesOf(const JobAnalysis& job);
/// The kinds of failure, and of transport, that the capture cannot show.
std::vector<Unchecked> failuresOutOfSight(const JobAnalysis& job);
/// The kinds that have no finding, and yet cannot be called fine.
std::vector<std::string_view> kindsInDoubt(const JobAnalysis& job);
/// What else a reader must know of the capture, such as that ranks are missing.
std::vector<Finding> caveatsOf(const JobAnalysis& job);

} // namespace ringfire
