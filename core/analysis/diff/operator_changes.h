#pragma once

#include "core/analysis/diff/diff_graph.h"
#include "core/analysis/metrics/metrics.h"

namespace ringfire {

/// One operator with one set of tensors, on both sides of a diff.
struct OperatorChange {
    std::string name;
    std::string tensors; ///< as describeTensors() has them. Empty unless both sides have shapes
    Sides<double> calls; ///< divided like the time
    Change time;
    Sides<std::optional<Nanos>> mean; ///< of one call
};

struct OperatorSide {
    std::shared_ptr<const Capture> capture;
    Filter filter;
    std::vector<std::size_t> divisors; ///< by rank: what its figures are divided by
};

/// The operators whose GPU time or calls changed, the largest change of time first.
std::vector<OperatorChange> diffOperators(const Sides<OperatorSide>& sides, const Progress& progress);

} // namespace ringfire
