#pragma once

#include "core/base/progress.h"
#include "core/model/capture.h"

namespace ringfire {

/// Operators and built-in functions do work, except those that wait by name. The autograd engine waits for DDP's
/// buckets.
bool mayBeWaiting(const Frame& frame);

/// How long each of a rank's collectives set the rank back. Time that it spent on other work meanwhile does not count,
/// nor does a delay that a starved GPU made up afterwards. An instant goes to one call only.
std::vector<Nanos> heldByCall(const Capture& capture, const Rank& rank, const Progress& progress);

} // namespace ringfire
