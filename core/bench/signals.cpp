#include "core/bench/signals.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <thread>

namespace ringfire::bench {
namespace {

std::atomic<int> stopSignal = 0;
std::atomic<bool> launcherIsGone = false;

/// 0 if the process has ended, or may not be looked at.
pid_t parentOfProcess(pid_t process)
{
    if (process == getpid())
        return getppid();
    std::ifstream status(fmt::format("/proc/{}/status", process));
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with("PPid:"))
            return parseInteger<pid_t>(trimmed(textAfter(line, ":"))).value_or(0);
    }
    return 0;
}

bool wasStartedWith(pid_t process, const std::string& setting)
{
    std::ifstream environment(fmt::format("/proc/{}/environ", process));
    for (std::string entry; std::getline(environment, entry, '\0');) {
        if (entry == setting)
            return true;
    }
    return false;
}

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

void followLauncher(std::string_view rankVariable)
{
    const std::string name(rankVariable);
    const char* rank = std::getenv(name.c_str());
    const std::string setting = fmt::format("{}={}", name, rank ? rank : "");
    pid_t child = getpid();
    while (wasStartedWith(parentOfProcess(child), setting))
        child = parentOfProcess(child);
    std::thread([child, launcher = parentOfProcess(child)] {
        while (parentOfProcess(child) == launcher)
            std::this_thread::sleep_for(std::chrono::milliseconds(500));
        launcherIsGone = true;
        std::this_thread::sleep_for(std::chrono::seconds(20));
        _exit(1);
    }).detach();
}

std::string stopReason()
{
    const int signal = stopSignal;
    if (signal == 0)
        return launcherIsGone ? "stopped because its launcher is gone" : "";
    return signal == SIGINT ? "stopped by Ctrl+C"
        : signal == SIGTERM ? "stopped on request (SIGTERM)"
                            : "stopped because its terminal or window closed (SIGHUP)";
}

} // namespace ringfire::bench
