#pragma once

#include "core/bench/backend.h"

namespace ringfire::bench {

// Inputs depend on the rank, the index and a seed, and are such that a reduction has one
// answer in any order. Both functions are about a call's first iteration.

/// Poisons the output and writes the input.
void fillBuffers(Backend& backend, int communicator, std::size_t areaBytes, const Call& call, std::uint32_t seed);

/// The number of output elements that are wrong. Unknown for a call whose result is not defined.
std::optional<std::int64_t> countWrong(Backend& backend, int communicator, std::size_t areaBytes, const Call& call,
                                       std::uint32_t seed);

} // namespace ringfire::bench
