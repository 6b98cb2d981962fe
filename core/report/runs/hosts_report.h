#pragma once

#include "core/runs/hosts/host_survey.h"
#include "core/table/report.h"

namespace ringfire {

/// "alltoall of 16.0 GiB, 2 ranks on each pair of hosts".
std::string sweepTitle(const HostSweep& sweep);
/// "Of 136 pairs, 8 are slow and 2 failed. 10 links are at fault, and no host."
std::string sweepHeadline(const HostSweep& sweep);
/// What is usual, where slow begins, and what bears on that.
std::vector<std::string> sweepFindings(const HostSweep& sweep);
/// "node1 and node2".
std::string groupTitle(const HostSweep& sweep, const SurveyedGroup& group);
/// "slow link".
std::string groupVerdictText(const HostSweep& sweep, const SurveyedGroup& group);
/// What was left out or inferred.
std::vector<std::string> surveyNotes(const HostSurvey& survey);

/// Places in the sweep's groups: the faults that no host explains, those that one does, and the rest. Each part has
/// the failed ones first, and then the others from the slowest.
std::vector<std::size_t> worstGroupsFirst(const HostSweep& sweep);
/// For people. `sweep` is a place in the survey's, and `groups` are places in that.
Table groupTable(const std::shared_ptr<const HostSurvey>& survey, std::size_t sweep,
                 const std::vector<std::size_t>& groups);

/// A long sweep lists only the faults that no host explains, unless `listsAll`.
Report hostsReport(const std::shared_ptr<const HostSurvey>& survey, bool listsAll);

} // namespace ringfire
