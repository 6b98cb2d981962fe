#pragma once

#include "core/analysis/job/collective_counts.h"
#include "core/analysis/job/collective_table.h"
#include "core/table/table.h"

namespace ringfire {

constexpr const char* kExposedHelp = "The part of the time that does not overlap with compute";
constexpr const char* kWaitHelp = "The part of the time spent waiting for other ranks";

/// The collectives of a job that pass a filter.
struct CollectiveListing {
    CollectiveListing(std::shared_ptr<const JobAnalysis> whole, Filter chosen, CountGrouping by,
                      const Progress& progress, GroupsBy groups = GroupsBy::Name);

    std::shared_ptr<const JobAnalysis> job;
    Filter filter;
    CountGrouping grouping;
    std::vector<CallId> calls;
    std::vector<CollectiveRow> rows; ///< the most exposed time first, and then the most time
    std::vector<CountLine> tree;
    std::vector<std::string> advice;
};

// A row for each of the listing's rows, tree and calls.
Table collectiveRowTable(const std::shared_ptr<const CollectiveListing>& listing);
Table collectiveCountTable(const std::shared_ptr<const CollectiveListing>& listing);
Table collectiveCallTable(const std::shared_ptr<const CollectiveListing>& listing);

/// "receive of 4.00 MiB from rank 3". It names the group or the operator where other late calls would read the same.
std::string describeLateCalls(const JobAnalysis& job, const Straggler& straggler, const LateCalls& late);
/// The calls that one of the job's stragglers is late to, and what it does meanwhile.
Table lateCallTable(const std::shared_ptr<const JobAnalysis>& job, const Straggler& straggler);
Table meanwhileTable(const std::shared_ptr<const JobAnalysis>& job, const Straggler& straggler);

/// Who waits for whom, in a job that has Flight Recorder dumps.
Table flightWaitTable(const std::shared_ptr<const JobAnalysis>& job);

/// Some all-to-all has splits of unequal size.
bool hasImbalance(const CollectiveListing& listing);

} // namespace ringfire
