#pragma once

#include "core/runs/comparison.h"

namespace ringfire {

/// A table in words, for a terminal, Markdown and the window alike.
struct Sheet {
    std::vector<std::string> titles;
    std::vector<bool> numeric; ///< by column
    std::vector<std::vector<std::string>> rows;
};

/// How a recording ended, what was inferred and what was left out, each with its name in front.
std::vector<std::string> remarksOn(const Recording& recording);
std::string runsText(const std::vector<Recording>& recordings);
std::string runsJson(const std::vector<Recording>& recordings);
std::string runsCsv(const std::vector<Recording>& recordings);

/// "b.log against a.log: 2 slower, 8 the same."
std::string comparisonHeadline(const Comparison& comparison);
/// What differs between the two setups, where a job's step went, and the ceiling.
std::vector<std::string> comparisonFindings(const Comparison& comparison);
std::string verdictRule(const CompareOptions& options);
/// A row for each of the comparison's.
Sheet verdictSheet(const Comparison& comparison);
/// No rows unless a trace is compared with a benchmark.
Sheet splitSheet(const Comparison& comparison);

// Of one baseline and at least one candidate.
std::string comparisonText(const std::vector<Comparison>& comparisons);
std::string comparisonMarkdown(const std::vector<Comparison>& comparisons);
std::string comparisonJson(const std::vector<Comparison>& comparisons);
std::string comparisonCsv(const std::vector<Comparison>& comparisons);

} // namespace ringfire
