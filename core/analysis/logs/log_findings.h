#pragma once

#include "core/analysis/hangs/flight_diagnosis.h"
#include "core/analysis/hangs/rank_hosts.h"
#include "core/table/finding.h"

namespace ringfire {

struct LogFinding {
    Finding finding;
    bool isFailure = false;
    std::vector<int> ranks; ///< sorted
    std::vector<std::string> hosts; ///< sorted
    std::string remedy;
    LogLine line; ///< the first that shows it, if one does
    std::string frame;
};

/// The processes whose main threads py-spy found in the same Python frames.
struct StackGroup {
    std::vector<const DumpedProcess*> processes;
    std::vector<DumpedFrame> frames; ///< the innermost first
    bool isOdd = false; ///< a likely cause of a hang

    [[nodiscard]] std::vector<int> ranks() const;
    [[nodiscard]] std::vector<std::string> hosts() const;
    /// "ranks 2 and 3 on node-b", or "process 4100 in node-a.txt" where ranks are unknown.
    [[nodiscard]] std::string describeProcesses() const;
    /// "all_reduce (distributed_c10d.py:2806), from step (train.py:42)".
    [[nodiscard]] std::string describePlace() const;
    /// The innermost in the user's own code. Null if there is none.
    [[nodiscard]] const DumpedFrame* usersFrame() const;
};

/// "step (train.py:42)".
std::string describeDumpedFrame(const DumpedFrame& frame);

struct LogAnalysis {
    std::vector<LogFinding> findings; ///< failures first
    std::vector<StackGroup> stackGroups; ///< the odd ones first, then the largest
    std::vector<int> firstToFail; ///< the ranks of the earliest timeout or warning, to the second
    std::vector<std::string> remarks;
    std::map<int, std::string> versions; ///< of NCCL by rank, from logs and Flight Recorder dumps
};

/// A hang that the dumps explain is not told again.
LogAnalysis analyseLogs(const Capture& capture, const std::optional<FlightDiagnosis>& flight);

// The parts of that.

/// A finding whose evidence is its line, and no view.
LogFinding logFinding(std::string kind, std::string headline, std::string detail);
/// Sets its ranks and hosts.
void setProcessesOf(LogFinding& finding, const std::vector<const LoggedProcess*>& processes);
/// "ranks 2 and 3 on node-b", or "2 ranks on node-b" where their numbers are unknown.
std::string describeProcesses(const std::vector<const LoggedProcess*>& processes);

std::vector<LogFinding> findSlowTransports(const JobLog& log);
std::optional<LogFinding> findLinkFault(const JobLog& log);
std::optional<LogFinding> findVersionMismatch(const Capture& capture, const RankHosts& hosts,
                                              std::map<int, std::string>& versions);
std::optional<LogFinding> findLoggedHang(const JobLog& log, const RankHosts& hosts,
                                         const std::vector<int>& firstToFail);
/// A host that was lost, or a rank that ended of its own fault.
std::optional<LogFinding> findOwnCrash(const JobLog& log, const RankHosts& hosts);
/// The first rank to end, though it may be a victim.
std::optional<LogFinding> findAnyCrash(const JobLog& log, const RankHosts& hosts);
std::vector<StackGroup> groupByStack(const JobLog& log);
std::optional<LogFinding> findOddStack(const std::vector<StackGroup>& groups);

} // namespace ringfire
