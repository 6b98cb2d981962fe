#pragma once

#include "core/report/graph_svg.h"
#include "core/report/html/markup.h"

namespace ringfire::page {

enum class SearchTells : std::uint8_t { Frames, FramesAndShare };

/// A graph that the page's script draws, zooms and searches. It is given once in each theme. A large one keeps its
/// heaviest boxes, and says so.
Html graphHtml(const SvgGraph& light, const SvgGraph& dark, SearchTells tells, const Progress& progress);

} // namespace ringfire::page
