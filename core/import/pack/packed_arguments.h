#pragma once

#include "core/model/arguments.h"

namespace ringfire {

/// Gives the arguments that a rank itself holds, under Kineto's names. They are all that a pack keeps.
std::shared_ptr<const ArgumentSource> packedArguments();

} // namespace ringfire
