#pragma once

#include <string>

namespace ringfire::bench {

/// From now on Ctrl+C, SIGTERM and SIGHUP only ask to stop, and a closed pipe is no more than a failed write.
void catchStopSignals();

/// From now on the end of the launcher also asks to stop, and ends this process a while later. The launcher is the
/// nearest ancestor that was started without `rankVariable` at our value, since scripts may stand in between.
void followLauncher(std::string_view rankVariable);

/// "stopped by Ctrl+C", or nothing if nothing has asked to stop.
std::string stopReason();

} // namespace ringfire::bench
