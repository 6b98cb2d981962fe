#pragma once

#include "core/analysis/scene.h"

namespace ringfire {

/// A scene's totals for each rank of its capture, whichever rank it has chosen.
std::vector<Totals> totalsByRank(const Scene& scene, const Progress& progress);

} // namespace ringfire
