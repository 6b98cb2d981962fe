#pragma once

#include "core/model/call_tree.h"
#include "core/model/event_args.h"

#include <string>

namespace ringfire {

/// A launch that went into a graph and did not run.
struct CapturedLaunch {
    FrameId kernel = kRootFrame; ///< the root if the launch names none, as CUDA's do not
    NodeId stack{}; ///< without the frames that enclose the whole recording
    ArgsId operatorArgs = kNoArgs; ///< of the innermost operator around it
    std::uint32_t operatorCall = 0; ///< the same for the launches of one call of that operator; 0 if there is none
};

/// The launches between the beginning and the end of one stream capture.
struct GraphRecording {
    std::vector<CapturedLaunch> launches;
    std::optional<std::int64_t> tokens; ///< how many the graph holds, if an engine says so
    bool countsRequests = false; ///< that size is one of requests, which may each have several tokens
    bool forks = false; ///< a stream waited for another, so branches may run in any order
};

/// What one trace says of the graphs that were captured in it.
struct GraphCapture {
    std::string file;
    std::optional<int> rank;
    FrameTable frames;
    TreeBuilder stacks;
    ArgsPool args;
    std::vector<GraphRecording> recordings; ///< in order
};

} // namespace ringfire
