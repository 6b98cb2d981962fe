#pragma once

#include "core/runs/tuning/tuning.h"
#include "core/table/report.h"

namespace ringfire {

/// "all_reduce on 16 ranks in 2 nodes, float32".
std::string tunedSeriesTitle(const TunedSeries& series);
/// "NCCL's choice is beaten at 3 of 12 sizes, most by Tree/LL at 64.0 KiB, which saves 31%."
std::string tunedSeriesHeadline(const TunedSeries& series);
std::string winRule(const TuningSurvey& survey);
/// What was left out or inferred.
std::vector<std::string> tuningNotes(const TuningSurvey& survey);
/// For people. `series` is a place in the survey's.
Table winnerTable(const std::shared_ptr<const TuningSurvey>& survey, std::size_t series);

Report tuningReport(const std::shared_ptr<const TuningSurvey>& survey);

} // namespace ringfire
