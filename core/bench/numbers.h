#pragma once

#include "core/model/plan.h"

#include <cstddef>

namespace ringfire::bench {

/// The largest whole number up to which a type holds them all, capped where that is plenty.
int largestExact(DataType type);

bool isFloating(DataType type);

/// Writes one element. What a short float cannot hold is cut off.
void storeNumber(DataType type, double value, std::byte* out);

/// out[i] = a[i] with b[i]. Integers wrap around, and an average is only summed. `out` may be `a` or `b`.
void reduceNumbers(DataType type, Reduction reduction, void* out, const void* a, const void* b, std::size_t count);
/// Turns sums into averages.
void divideNumbers(DataType type, void* numbers, std::size_t count, int divisor);

} // namespace ringfire::bench
