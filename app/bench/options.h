#pragma once

#include "core/bench/launch/meeting.h"
#include "core/model/plan.h"

namespace ringfire::bench {

/// What the command line, and the variables of nccl-tests, ask for.
struct BenchRequest {
    Plan plan;
    std::string output;
    MeetingOptions meeting;
    int gpusPerProcess = 1; ///< as nccl-tests would have it
    bool probe = false;
    bool json = false;
    std::optional<int> status; ///< if all has been said: the help, the version or a wrong usage
};

/// Throws an Error if the plan cannot be read.
BenchRequest parseBenchCommand(int argc, char** argv);

} // namespace ringfire::bench
