#pragma once

#include "core/import/logs/log_records.h"

namespace ringfire {

/// Collects the text of `py-spy dump`, for any number of processes.
class StackDumpReader {
public:
    explicit StackDumpReader(LogRecords& out)
        : m_out(out)
    {
    }

    void read(std::string_view line);

private:
    /// What is being read under one label.
    struct Reading {
        std::optional<std::int64_t> pid;
        std::optional<std::size_t> process; ///< index into the records, once it has a thread
        std::size_t margin = 0; ///< where the line of the thread starts
        bool isInThread = false;
    };

    bool readThread(std::string_view line, std::string_view label);
    void readFrame(std::string_view line, Reading& reading);

    LogRecords& m_out;
    std::map<std::string, Reading, std::less<>> m_readings;
    std::size_t m_openThreads = 0;
};

bool looksLikeStackDumpJson(std::string_view head);
/// The output of `py-spy dump --json`, or several end to end. Throws an Error that does not name the file.
void readStackDumpJson(const std::string& text, LogRecords& out);

} // namespace ringfire
