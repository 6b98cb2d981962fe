#pragma once

#include "core/analysis/overview/job_overview.h"

// What the Overview says around its figures, in the window and in a report alike.

namespace ringfire {

struct Caption {
    std::string title;
    std::string note;
};

struct GainWords {
    std::string amount; ///< "−61.0 ms"
    std::string note; ///< "15.0% of a step"
    std::string method;
    bool isSure = false;
};

/// With what a step could take, if there is advice and the overview is of the whole job.
std::string overviewHeadline(const JobOverview& overview, const Advice* advice);
/// Nothing for a cause without a gain. `period` is what lasts `step`, such as "a step".
std::optional<GainWords> gainWordsOf(const Cause& cause, Nanos step, std::string_view period);
/// What stands under the findings: that there are none, and what was checked.
std::string remarksOnAdvice(const Advice& advice);

Caption pathCaption(const JobPath& path, const ReplayQuality& quality, std::size_t steps);
/// Why the path is not reliable, and what else must be known of it.
std::string doubtsOnPath(const ReplayQuality& quality);
Caption partsCaption(const JobOverview& overview, const StepParts& parts);

Caption domainsCaption(const Scene& scene, const JobOverview& overview);
/// In one step of one rank where the metric is one of time, and else those of the scene.
Totals overviewTotals(const Scene& scene, const JobOverview& overview, const Progress& progress);
/// The samples of a dump only count its calls, or its threads.
bool countsDumps(const Scene& scene, const JobAnalysis& job);
bool domainsSayAnything(const Scene& scene, const JobOverview& overview, const Totals& totals);
std::string remarksOnDomains(const Scene& scene, const JobOverview& overview, const Totals& totals);

} // namespace ringfire
