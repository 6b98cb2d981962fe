#pragma once

#include "core/base/word_lists.h"
#include "core/model/logs/job_log.h"

namespace ringfire {

struct Capture;

/// Where a job's ranks ran, by its traces and logs. A rank that left no file of its own can be among them.
class RankHosts {
public:
    explicit RankHosts(const Capture& capture);

    /// Empty if unknown.
    [[nodiscard]] std::string of(int rank) const;
    /// Sorted, and each once.
    [[nodiscard]] std::vector<std::string> of(const std::vector<int>& ranks) const;
    /// " on node-b". Empty unless the host of each rank is known.
    [[nodiscard]] std::string wordsOn(const std::vector<int>& ranks) const;
    /// "ranks 2 and 3 on node-b".
    [[nodiscard]] std::string describe(const std::vector<int>& ranks) const;

private:
    std::map<int, std::string> m_hosts;
};

/// What the logs say of how the first of some ranks ended.
struct LastWords {
    std::string sentence;
    LogLine line;
};
std::optional<LastWords> lastWordsOf(const JobLog& log, const std::vector<int>& ranks);
/// "with exit code 1", "by signal 9".
std::string describeExit(const LoggedExit& exit);

} // namespace ringfire
