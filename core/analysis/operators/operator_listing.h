#pragma once

#include "core/analysis/operators/operator_row.h"
#include "core/analysis/operators/peak_share.h"

namespace ringfire {

enum class OperatorGrouping : std::uint8_t { Operator, Kernel, Module };
/// As --by spells them, by OperatorGrouping.
constexpr std::array<std::string_view, 3> kOperatorGroupingNames{"operator", "kernel", "module"};
/// By operator, for any other name.
OperatorGrouping operatorGroupingNamed(std::string_view name);

constexpr std::string_view kNoModuleName = "[no module]";

/// The peaks that some calls were set against.
struct Roof {
    std::string gpu; ///< empty if the trace does not name it
    std::optional<Precision> precision;
    std::optional<double> teraflops, gigabytesPerSecond;
    bool operator==(const Roof&) const = default;
};

/// All GPU work of some part of a capture, by operator, kernel or module. Immutable.
struct OperatorListing {
    /// Pass the capture with its declared communication. Ranks whose events were dropped add nothing.
    OperatorListing(std::shared_ptr<const Capture> listed, Filter part, OperatorGrouping by, const Peaks& peaks,
                    const Progress& progress);

    std::shared_ptr<const Capture> capture;
    Filter filter;
    OperatorGrouping grouping;
    /// The most time above the roofline first, and then those without a roofline, the heaviest first.
    std::vector<OperatorRow> rows;
    Nanos time = 0; ///< of all rows
    PeakShare share;
    std::vector<Roof> roofs; ///< of the calls with FLOPs
    bool hasShapes = false;
    std::vector<std::string> advice; ///< on what is missing, and how to get it
};

} // namespace ringfire
