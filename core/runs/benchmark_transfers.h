#pragma once

#include "core/analysis/path/job_path.h"
#include "core/runs/comparison.h"

namespace ringfire {

struct BenchmarkTransfers {
    Scenario scenario;
    std::string remark; ///< on the transfers that the benchmark has no time for; empty if there are none
};

/// Gives each transfer with a member among `ranks`, or each of all, the time that a benchmark took for its size.
/// Throws an Error that says why if that is possible for none.
BenchmarkTransfers transfersAtBenchmarkSpeed(const DependencyGraph& graph, const Recording& benchmark,
                                             const std::vector<int>& ranks);

/// Sets the prediction of a comparison between the traces of `job` and a benchmark. It stays unknown if the job has no
/// critical path or no step, or the benchmark has a time for none of its transfers. `path` is the one that was used
/// last, and is found anew for another job.
void predictStep(Comparison& comparison, const std::shared_ptr<const Capture>& job,
                 std::shared_ptr<const JobPath>& path, const Progress& progress);

} // namespace ringfire
