#pragma once

#include "core/bench/launch/meeting.h"
#include "core/model/run.h"

namespace ringfire::bench {

// The three ways in which ringfire-bench runs. Each returns the exit status, after which the process must end
// with _exit(): a thread may still be stuck in a collective. An empty `output` writes no run file.

/// Starts a process for each rank, records the run, and leaves none of them behind. `isLaunched` if someone else's
/// launcher started this one process.
int launchRanks(const Plan& plan, const std::filesystem::path& output, bool isLaunched);

/// One of those processes.
int runLaunchedRank(const Placement& place);

/// A rank that mpirun, srun or torchrun started. Rank 0 also records the run, and calls `checkOutput` first.
int runJoiningRank(const Plan& asked, const Placement& place, const MeetingOptions& where, std::filesystem::path output,
                   const std::function<void()>& checkOutput);

} // namespace ringfire::bench
