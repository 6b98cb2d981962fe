#pragma once

#include "core/analysis/flame.h"

namespace ringfire {

/// Whether a view gives a frame a box.
bool isShown(const Frame& frame, FrameView view);

} // namespace ringfire
