#pragma once

#include "core/model/capture.h"

#include <tuple>

namespace ringfire {

/// The more that a capture can tell, the greater.
using Richness = std::tuple<bool, bool, bool, bool, bool, std::size_t>;

Richness richnessOf(const Capture& capture);

} // namespace ringfire
