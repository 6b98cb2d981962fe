#pragma once

#include "core/bench/record/ending.h"

#include <sys/types.h>

namespace ringfire::bench {

/// This program again, once for each rank. The kernel kills them if this process dies.
class RankProcesses {
public:
    RankProcesses(const std::string& job, int ranks);
    RankProcesses(const RankProcesses&) = delete;
    RankProcesses& operator=(const RankProcesses&) = delete;
    /// Kills those that do not end by themselves, and waits for all.
    ~RankProcesses();

    /// Notes how the processes that have ended did so.
    void reap(std::vector<RankFate>& fates);

private:
    void killAll();

    std::vector<pid_t> m_running; ///< by rank; 0 once it has been waited for
    std::vector<bool> m_answered;
};

} // namespace ringfire::bench
