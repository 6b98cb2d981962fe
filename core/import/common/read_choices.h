#pragma once

#include "core/base/paths.h"

#include <string>

namespace ringfire {

/// What a user can tell about traces that they do not say themselves.
struct ReadChoices {
    /// Traces of the capture of CUDA graphs, or folders of them. Without any, those among the opened files are used.
    Paths graphs;
    /// A step starts with each call of this frame. If empty, the trace's own steps count.
    std::string stepFrame;

    bool operator==(const ReadChoices&) const = default;
};

} // namespace ringfire
