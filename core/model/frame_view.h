#pragma once

#include "core/model/capture.h"
#include "core/model/flame_options.h"

namespace ringfire {

/// Whether a view gives a frame a box.
bool isShown(const Frame& frame, FrameView view);

/// Whether a frame is Python that the user wrote, and no part of a library or the interpreter. This is a guess from
/// its path, because the profiler cuts off where a package is installed.
bool isUsersCode(const Frame& frame);
bool hasUsersCode(const FrameTable& frames);
/// The innermost frame of the user's own code in a stack.
std::optional<FrameId> usersFrameAt(const Capture& capture, NodeId node);

/// What like layers have in common: "Linear" for the call of module Linear_3, and "FSDP::all_gather (layers)" for
/// FSDP's annotation of layers.3. Empty for any other frame.
std::string layerClassOf(const Frame& frame);
/// Whether it is the autograd engine's frame around one node of a backward pass.
bool evaluatesAutogradNode(const Frame& frame);

} // namespace ringfire
