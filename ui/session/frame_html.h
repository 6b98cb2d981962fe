#pragma once

#include "core/model/frames.h"

#include <QString>

namespace ringfire::ui {

/// The head of a frame's tooltip: its short name and kind, its full name, and its place.
QString htmlFrame(const Frame& frame);

} // namespace ringfire::ui
