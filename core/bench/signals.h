#pragma once

#include <string>

namespace ringfire::bench {

/// From now on Ctrl+C, SIGTERM and SIGHUP only ask to stop, and a closed pipe is no more than a failed write.
void catchStopSignals();

/// "stopped by Ctrl+C", or nothing if no such signal has come.
std::string stopReason();

} // namespace ringfire::bench
