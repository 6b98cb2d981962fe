#pragma once

#include "core/analysis/diff/diff.h"
#include "core/analysis/flame/scene.h"
#include "core/report/graph_svg.h"

// The legend, colours and tooltips of a graph, for a picture or a page. Each refers to what it was made from.

namespace ringfire {

SvgGraph flameGraphOf(const Scene& scene, Theme theme, BoxId top = kRootBox);
SvgGraph diffGraphOf(const Diff& diff, Theme theme, BoxId top = kRootBox);

} // namespace ringfire
