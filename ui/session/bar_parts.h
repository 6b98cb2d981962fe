#pragma once

#include "core/analysis/overview/step_parts.h"
#include "core/analysis/path/path_walk.h"
#include "ui/widgets/parts_bar.h"

namespace ringfire::ui {

/// By StepPart.
QList<BarPart> barPartsOf(const StepParts& parts, bool onGpus);
/// By PathPart.
QList<BarPart> barPartsOf(const PathBound& bound);

} // namespace ringfire::ui
