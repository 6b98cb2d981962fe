#pragma once

#include "core/report/tables/operator_tables.h"

namespace ringfire {

/// "bf16 on NVIDIA H200: 989 TFLOP/s, 4800 GB/s".
std::string describeRoof(const Roof& roof);
/// The listing's advice, and why some rows lack their figures.
std::vector<std::string> operatorNotes(const OperatorListing& listing);

/// People get at most `mostRows` in a table, and programs all.
Report operatorReport(const std::shared_ptr<const OperatorListing>& listing, std::size_t mostRows);

} // namespace ringfire
