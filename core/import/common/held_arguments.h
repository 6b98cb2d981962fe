#pragma once

#include "core/model/arguments.h"

// The arguments that a rank itself holds, under Kineto's names and in its spelling.

namespace ringfire {

/// Whether the profiler writes a collective's arguments beside an event of this frame.
bool carriesCallArguments(const Frame& frame);
/// Without those for which the model has put a figure of its own in place of the recorded one.
std::vector<Argument> recordedArgumentsOf(const Collective& call, const RankCollectives& table);

/// Gives all of them. They are what a pack keeps.
std::shared_ptr<const ArgumentSource> heldArguments();

} // namespace ringfire
