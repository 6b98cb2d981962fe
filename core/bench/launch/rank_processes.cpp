#include "core/bench/launch/rank_processes.h"

#include "core/base/placement.h"
#include "core/bench/watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace ringfire::bench {
namespace {

pid_t startRank(const std::string& job, int ranks, int rank)
{
    std::vector<std::string> ours{fmt::format("{}={}", kRankVariable, rank),
                                  fmt::format("{}={}", kRanksVariable, ranks), fmt::format("{}={}", kJobVariable, job)};
    std::vector<char*> environment;
    environment.reserve(ours.size());
    for (std::string& entry : ours)
        environment.push_back(entry.data());
    for (char** entry = environ; *entry; ++entry)
        environment.push_back(*entry);
    environment.push_back(nullptr);
    std::string program = std::filesystem::read_symlink("/proc/self/exe");
    const std::array<char*, 2> arguments{program.data(), nullptr};

    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child != 0)
        return child;
    // In a group of its own, Ctrl+C reaches only the launcher. NCCL logs to the output that holds our table.
    setpgid(0, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        execve(program.c_str(), arguments.data(), environment.data());
    _exit(127);
}

} // namespace

RankProcesses::RankProcesses(const std::string& job, int ranks)
    : m_answered(static_cast<std::size_t>(ranks))
{
    for (int rank = 0; rank < ranks; ++rank) {
        const pid_t child = startRank(job, ranks, rank);
        if (child < 0) {
            const std::string cause = std::strerror(errno);
            killAll();
            throw Error(fmt::format("cannot start rank {}: {}", rank, cause));
        }
        m_running.push_back(child);
    }
}

RankProcesses::~RankProcesses()
{
    // Those that have had their last word are releasing their devices, and may have a moment for it.
    constexpr Nanos kPatience = 3'000'000'000;
    const Nanos start = steadyNow();
    for (std::size_t rank = 0; rank < m_running.size(); ++rank) {
        while (m_running[rank] != 0 && steadyNow() - start < kPatience) {
            if (waitpid(m_running[rank], nullptr, WNOHANG) != 0)
                m_running[rank] = 0;
            else if (!m_answered[rank] && steadyNow() - start > kPatience / 10)
                break;
            else
                std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
    }
    killAll();
}

void RankProcesses::killAll()
{
    std::erase(m_running, 0);
    for (const pid_t process : m_running)
        kill(process, SIGKILL);
    for (const pid_t process : m_running)
        waitpid(process, nullptr, 0);
}

void RankProcesses::reap(std::vector<RankFate>& fates)
{
    for (std::size_t rank = 0; rank < m_running.size(); ++rank) {
        m_answered[rank] = fates[rank].ending.has_value();
        int status = 0;
        if (m_running[rank] == 0 || waitpid(m_running[rank], &status, WNOHANG) <= 0)
            continue;
        m_running[rank] = 0;
        fates[rank].exit = WIFSIGNALED(status)
            ? fmt::format("died of signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
            : fmt::format("exited with status {}", WEXITSTATUS(status));
    }
}

} // namespace ringfire::bench
