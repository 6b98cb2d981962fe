#pragma once

#include "core/model/capture.h"

namespace ringfire {

/// What an event on a thread means for the order of a job's work.
enum class CallRole : std::uint8_t {
    None,
    DeviceSync,
    StreamSync, ///< of a stream or of an event
    BlockingCopy,
    StreamWait,
    CollectiveStreamWait, ///< one that a collective's operator makes
    GraphLaunch,
    AutogradNode,
    OptimizerStep,
};

/// By node.
std::vector<CallRole> callRolesOf(const Capture& capture);

/// A frame such as `wait_tensor`, or the autograd engine's, which waits for DDP's buckets.
bool waitsByName(const Frame& frame);

} // namespace ringfire
