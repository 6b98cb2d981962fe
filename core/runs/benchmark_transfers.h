#pragma once

#include "core/analysis/path/scenario.h"
#include "core/model/recording.h"

namespace ringfire {

struct BenchmarkTransfers {
    Scenario scenario;
    std::string remark; ///< on the transfers that the benchmark has no time for; empty if there are none
};

/// Gives each transfer with a member among `ranks`, or each of all, the time that a benchmark took for its size.
/// Throws an Error that says why if that is possible for none.
BenchmarkTransfers transfersAtBenchmarkSpeed(const DependencyGraph& graph, const Recording& benchmark,
                                             const std::vector<int>& ranks);

} // namespace ringfire
