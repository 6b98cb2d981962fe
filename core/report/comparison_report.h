#pragma once

#include "core/runs/comparison.h"
#include "core/table/report.h"

namespace ringfire {

/// "b.log against a.log: 2 slower, 8 the same."
std::string comparisonHeadline(const Comparison& comparison);
/// Where the step of a job went. The comparison must have one.
std::string stepFinding(const Comparison& comparison);
/// What a replay says that step would take.
std::string predictionFinding(const StepPrediction& prediction);
/// What differs between the two setups, where a job's step went, and the ceiling.
std::vector<std::string> comparisonFindings(const Comparison& comparison);
std::string verdictRule(const CompareOptions& options);

// For people, the first column names the candidate if there are several.
/// A row for each of the comparisons'.
Table verdictTable(std::vector<Comparison> comparisons);
/// The same for little room. Both bandwidths share a column, and an empty one of remarks goes. The columns that read
/// alike in all rows are left to its footnote.
Table briefVerdictTable(std::vector<Comparison> comparisons);
/// No rows unless a trace is compared with a benchmark.
Table splitTable(std::vector<Comparison> comparisons);

/// Of one baseline and at least one candidate.
Report comparisonReport(const std::vector<Comparison>& comparisons);

} // namespace ringfire
