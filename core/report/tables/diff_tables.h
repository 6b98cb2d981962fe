#pragma once

#include "core/analysis/diff/diff.h"
#include "core/table/table.h"

namespace ringfire {

/// "+1.20 ms".
std::string differenceText(const Change& change, Unit unit);
/// "+12.3%", "new", "gone".
std::string relativeText(const Change& change);
/// Calls are whole numbers, unless they were divided by steps or ranks.
Cell callsCell(double calls);

// For people, each has a name, the two sides, their difference, and that as a share.
Table domainChangeTable(const std::shared_ptr<const Diff>& diff);
Table frameChangeTable(const std::shared_ptr<const Diff>& diff, std::vector<FrameChange> frames,
                       Change FrameChange::* figure);
/// Those whose time or calls changed, by shape.
Table operatorChangeTable(const Diff& diff);
/// Each collective's operator, with the sizes that changed beneath it.
Table callChangeTable(const Diff& diff);

} // namespace ringfire
