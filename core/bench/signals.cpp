#include "core/bench/signals.h"

#include <atomic>
#include <csignal>

namespace ringfire::bench {
namespace {

std::atomic<int> stopSignal = 0;

} // namespace

void catchStopSignals()
{
    struct sigaction action{};
    action.sa_handler = [](int signal) { stopSignal = signal; };
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup, a hang-up stays ignored.
        struct sigaction before{};
        if (sigaction(signal, &action, &before); signal == SIGHUP && before.sa_handler == SIG_IGN)
            sigaction(signal, &before, nullptr);
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

std::string stopReason()
{
    const int signal = stopSignal;
    if (signal == 0)
        return {};
    return signal == SIGINT ? "stopped by Ctrl+C"
        : signal == SIGTERM ? "stopped on request (SIGTERM)"
                            : "stopped because its terminal or window closed (SIGHUP)";
}

} // namespace ringfire::bench
