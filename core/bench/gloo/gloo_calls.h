#pragma once

#include "core/bench/call.h"

#include <gloo/context.h>

namespace ringfire::bench {

/// Runs one collective to its end. `scratch` is grown as needed, and best kept from call to call.
void callGloo(const std::shared_ptr<gloo::Context>& context, const Call& call, std::byte* send, std::byte* receive,
              std::vector<std::byte>& scratch);

} // namespace ringfire::bench
