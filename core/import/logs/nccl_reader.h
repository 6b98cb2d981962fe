#pragma once

#include "core/import/logs/log_records.h"
#include "core/import/logs/nccl_message.h"

namespace ringfire {

/// Collects NCCL's messages by process.
class NcclReader {
public:
    explicit NcclReader(LogRecords& out)
        : m_out(out)
    {
    }

    /// `mayBeCut` if another message follows on the same line.
    void read(const NcclMessage& message, std::uint64_t line, bool mayBeCut);
    /// A line that is no message, but may be the version that one rank prints alone.
    void readBareVersion(std::string_view line);

private:
    ProcessRecords& processOf(const NcclMessage& message, int device);
    void readWarning(const NcclMessage& message, ProcessRecords& process);
    void readCall(std::string_view text, ProcessRecords& process);
    void readInit(const NcclMessage& message);
    void readChannel(std::string_view text, bool mayBeCut, ProcessRecords& process);
    void readSetUp(std::string_view text, ProcessRecords& process);

    LogRecords& m_out;
    std::uint64_t m_line = 0;
    /// By pid and device, indices into the records. Hosts may share a pid.
    std::map<std::pair<std::int64_t, int>, std::map<std::string, std::size_t, std::less<>>> m_processes;
    std::size_t m_sizeCount = 0;
};

} // namespace ringfire
