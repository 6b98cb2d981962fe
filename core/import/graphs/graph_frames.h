#pragma once

#include "core/base/text.h"
#include "core/model/frames.h"

namespace ringfire {

/// Where a replayed kernel has the frames from that stand between it and its graph's launch.
enum class GraphOrigin : std::uint8_t {
    Matched, ///< one captured launch, by the names of the kernels
    Annotated, ///< the kernel's own annotation
    Inferred, ///< a capture that has only the number of launches in common
    Shared ///< several captured launches, which all have these frames
};

/// By GraphOrigin: the frame right beneath the graph's launch, which marks all below it as borrowed.
constexpr std::array<std::string_view, 4> kGraphOriginFrames{"[from graph capture]", "[from graph annotation]",
                                                             "[from graph capture, inferred]",
                                                             "[from graph capture, shared frames]"};

constexpr std::optional<GraphOrigin> graphOriginMarkedBy(const Frame& frame)
{
    for (std::size_t origin = 0; frame.kind == FrameKind::None && origin < kGraphOriginFrames.size(); ++origin) {
        if (frame.name == kGraphOriginFrames[origin])
            return toId<GraphOrigin>(origin);
    }
    return std::nullopt;
}

/// A call of CUDA's runtime, its driver or HIP without its prefix: "GraphLaunch". Empty for any other frame.
constexpr std::string_view gpuCallOf(const Frame& frame)
{
    for (const std::string_view prefix : {"cuda", "cu", "hip"}) {
        if (frame.kind == FrameKind::Runtime && frame.name.starts_with(prefix))
            return frame.name.substr(prefix.size());
    }
    return {};
}

constexpr bool launchesGraph(const Frame& frame)
{
    return gpuCallOf(frame).starts_with("GraphLaunch");
}

} // namespace ringfire
