#pragma once

#include "core/base/progress.h"
#include "core/model/capture.h"

namespace ringfire {

/// Frames that a flame graph can add to the recorded stacks. No rule matches them.
struct StackOptions {
    /// Above each autograd node, the modules of its forward operator or, if there are none, its annotations.
    bool backwardByLayer = false;
    /// Below each collective's kernel, or its event on Gloo's thread, its wait and its transfer.
    bool splitWait = false;
    bool operator==(const StackOptions&) const = default;
};

constexpr std::string_view kWaitFrame = "[wait]";
constexpr std::string_view kTransferFrame = "[transfer]";

/// The same timed events on a tree with those frames. The recorded frames keep their ids, and the nodes do not.
Capture restack(const Capture& capture, StackOptions options, const Progress& progress);

} // namespace ringfire
