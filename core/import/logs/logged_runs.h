#pragma once

#include "core/import/logs/log_records.h"

namespace ringfire {

/// The processes that communicators tie together. Logs may hold several runs: restarts, or a test before the job.
struct LoggedRun {
    std::vector<ProcessRecords> processes; ///< with their ranks, where those are known
    std::optional<int> worldSize; ///< nothing if no communicator spans it
    LogLine start;
};

struct LoggedRuns {
    std::vector<LoggedRun> runs; ///< in the order of their files and lines
    std::vector<ProcessRecords> strays; ///< that print no communicator

    /// The index of the run that a line is of, if the logs tell.
    [[nodiscard]] std::optional<std::size_t> runOf(const LogLine& line) const;

    /// By a file's name without its ending, where each run starts in each of the files that share it.
    std::map<std::string, std::map<std::string, std::map<std::uint64_t, std::size_t>>> starts;
};

LoggedRuns findRuns(const std::vector<const LogRecords*>& files);

} // namespace ringfire
