#pragma once

#include "core/import/logs/log_records.h"

namespace ringfire {

/// Collects what PyTorch prints when a job fails: the watchdog's lines, exceptions, and the report of torchrun.
class PyTorchReader {
public:
    explicit PyTorchReader(LogRecords& out)
        : m_out(out)
    {
    }

    void read(std::string_view line, std::uint64_t number);

private:
    /// What one rank wrote, from its prefix on if it has one.
    void readOutputOfRank(std::string_view text, std::optional<int> rank);
    void readTimeout(std::string_view text, WatchdogRank who);
    void readProgress(std::string_view text, WatchdogRank who);
    void readException(std::string_view text, int rank);
    void addException(std::string_view text, int rank);
    void readLostHost(std::string_view line);
    void readReport(std::string_view line);
    /// False for a record that the file has already had.
    bool isNew(const WatchdogRank& who, std::int64_t number, std::optional<LogTime> time, std::string_view words);

    LogRecords& m_out;
    std::uint64_t m_line = 0;
    std::set<std::size_t> m_seen; ///< hashes
    /// The entry of a report that is being read, by the label of its lines, since those of hosts interleave.
    std::map<std::string, LoggedExit, std::less<>> m_reports;
};

} // namespace ringfire
