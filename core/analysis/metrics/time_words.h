#pragma once

#include "core/base/units.h"

namespace ringfire {

/// "16.1 ms".
inline std::string timeWords(Nanos time)
{
    return formatWeight(time, Unit::Time);
}

} // namespace ringfire
