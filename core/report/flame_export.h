#pragma once

#include "core/analysis/flame/scene.h"
#include "core/load/output_file.h"

namespace ringfire {

/// A picture that stands alone, with a legend and a tooltip on each box. `top` fills its width.
std::string flameSvg(const Scene& scene, Theme theme = Theme::Light, BoxId top = kRootBox);
/// Whole stacks, which Ringfire reads back with the same kinds and so the same domains.
void writeFolded(const Scene& scene, const TextSink& sink);
/// A profile of everything, then one for each domain.
void writeSpeedscope(const Scene& scene, const TextSink& sink);
/// Writes either to a file, unless that is a capture of another kind or one that the scene was made from.
void exportStacks(const Scene& scene, OutputFormat format, const std::filesystem::path& path);

} // namespace ringfire
