#pragma once

#include "core/model/recording.h"

// What follows from the format of a recorded run, and from a row's reduction. Only these compare their names.

namespace ringfire {

constexpr const char* kOwnRunFormat = "ringfire-run";
constexpr const char* kOwnTextFormat = "ringfire-text";
constexpr const char* kNcclTestsTextFormat = "nccl-tests-text";
constexpr const char* kRcclReportFormat = "rccl-tests-report";
constexpr const char* kTracedJobFormat = "trace";

/// A run file of ringfire-bench has one ending for all its groups and choices, where a log's is that of its one run.
inline bool isFromRunFile(const RecordedRun& run)
{
    return run.format == kOwnRunFormat;
}

inline bool isFromOwnTable(const RecordedRun& run)
{
    return run.format == kOwnTextFormat;
}

inline bool isFromTrace(const RecordedRun& run)
{
    return run.format == kTracedJobFormat;
}

/// Text has NCCL's settings only among NCCL's messages, and the report of rccl-tests never.
inline bool mayHideSettings(const RecordedRun& run)
{
    return isFromOwnTable(run) || run.format == kNcclTestsTextFormat || run.format == kRcclReportFormat;
}

/// Empty for a sum, and for a collective that reduces nothing.
inline std::string unusualReduction(const RecordedRow& row)
{
    return row.reduction == "sum" || row.reduction == "none" ? "" : row.reduction;
}

} // namespace ringfire
