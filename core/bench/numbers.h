#pragma once

#include "core/model/data_type.h"

#include <cstddef>

namespace ringfire::bench {

/// The largest whole number up to which a type holds them all, capped where that is plenty.
int largestExact(DataType type);

/// Writes one element.
void storeNumber(DataType type, int value, std::byte* out);

/// out[i] = a[i] + b[i]. Integers wrap around. `out` may be `a` or `b`.
void addNumbers(DataType type, void* out, const void* a, const void* b, std::size_t count);

} // namespace ringfire::bench
