#pragma once

#include "core/import/common/importer.h"
#include "core/import/trace/trace_events.h"

namespace ringfire {

/// Gives each event its stack: on a thread the events that enclose it, on a GPU those of its launch.
/// Empties the tracks of `trace` as it fills those of `out`. `stepFrame` is as in ReadChoices.
void buildStacks(RawTrace& trace, std::string_view stepFrame, const Progress& progress, ImportedFile& out);

} // namespace ringfire
