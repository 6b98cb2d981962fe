#pragma once

#include "core/analysis/operators/operator_listing.h"
#include "core/analysis/operators/row_parts.h"
#include "core/table/report.h"

namespace ringfire {

/// The rows of a listing in its order, for people. A row leads to the stack of its slowest call.
Table operatorTable(const std::shared_ptr<const OperatorListing>& listing, bool allColumns);
/// The same for programs. CSV has as text what JSON has as lists.
Table operatorDataTable(const std::shared_ptr<const OperatorListing>& listing, Form form);

/// Each leads to its longest run in the timeline.
Table launchTable(const std::shared_ptr<const OperatorListing>& listing, std::vector<WorkPart> launches);
/// Each leads to its box in the flame graph.
Table workStackTable(const std::shared_ptr<const OperatorListing>& listing, std::vector<WorkPart> stacks);

/// A kernel's short name, and any other as it is.
std::string operatorRowName(const OperatorListing& listing, const OperatorRow& row);
/// Its first tensors, or what it copies.
std::string operatorRowInputs(const OperatorRow& row);
/// "A call: 2.15 GFLOP, 10.5 MiB, compute-bound, p95 12.1 µs, slowest 12.4 µs".
std::string describeOneCall(const OperatorRow& row);
/// Three significant digits, and never an exponent.
std::string rateText(double rate);
std::string percentText(double share);

} // namespace ringfire
