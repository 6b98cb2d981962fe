#pragma once

#include <cstddef>
#include <functional>

namespace ringfire {

/// The cores this process may use, which on a cluster node can be far fewer than the machine has.
unsigned usableCores();

/// Calls `task(0)` to `task(count - 1)` on up to `threads` threads, the caller's among them.
/// After a task throws no more are started, and the first exception is thrown again.
void parallelFor(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task);

} // namespace ringfire
