#pragma once

#include "core/analysis/operators/operator_row.h"

// What the GPU work of one row is made of. Each list has the heaviest first.

namespace ringfire {

struct WorkPart {
    WorkPlace longest; ///< which also stands for what the part's work has in common
    std::size_t count = 0;
    Nanos time = 0;
};

/// By kernel, grid, block and registers.
std::vector<WorkPart> launchesOfRow(const Capture& capture, const OperatorRow& row, const Progress& progress);
std::vector<WorkPart> stacksOfRow(const Capture& capture, const OperatorRow& row, const Progress& progress);

NodeId nodeOfWork(const Capture& capture, WorkPlace work);
const EventArgs& argsOfWork(const Capture& capture, WorkPlace work);

} // namespace ringfire
