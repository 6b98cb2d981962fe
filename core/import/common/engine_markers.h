#pragma once

#include "core/model/capture.h"

namespace ringfire {

/// The annotation that vLLM or SGLang puts around the forward pass of a step.
struct EngineMarker {
    /// What the markers of one phase have in common: "execute[decode]", "step[prefill]".
    std::string frame;
    Batch batch;
};

/// Nothing if the name is no marker's. An implausibly large number is unknown.
std::optional<EngineMarker> engineMarkerOf(std::string_view name);
/// Whether a frame is named as an EngineMarker::frame is.
bool isMarkerFrame(const Frame& frame);

} // namespace ringfire
