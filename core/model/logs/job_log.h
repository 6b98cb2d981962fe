#pragma once

#include "core/base/units.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

// What a job printed. Ranks are global, and text is as the files have it.

namespace ringfire {

struct LogLine {
    std::shared_ptr<const std::string> file;
    std::uint64_t number = 0;
    std::string text; ///< of the record, and cut short. Empty where nothing quotes it

    /// "job/slurm-12.out:31".
    [[nodiscard]] std::string place() const;
};

/// The place and the text. Empty for no line.
std::string quoteOf(const LogLine& line);
/// The same with only the innermost folder, which may tell the rank.
std::string shortQuoteOf(const LogLine& line);

/// A whole second by a host's own clock and time zone. PyTorch prints no year.
struct LogTime {
    unsigned month = 1;
    unsigned day = 1;
    int second = 0; ///< of the day

    [[nodiscard]] std::int64_t secondOfYear() const;
    /// The shorter way round the year.
    [[nodiscard]] std::int64_t secondsFrom(const LogTime& other) const;
    /// "10:20:07 on 5 March".
    [[nodiscard]] std::string text() const;
    auto operator<=>(const LogTime&) const = default;
};

/// The channels that a process set up over one transport.
struct LoggedChannels {
    std::size_t count = 0;
    LogLine first;
};

struct LoggedWarning {
    LogLine line;
    std::optional<LogTime> time;
};

/// Work that the network's adapter gave up on.
struct LoggedLinkFault : LoggedWarning {
    std::string peerAddress; ///< empty if the line has none
    std::string peerHost; ///< empty unless a host printed that address as its own
};

/// One process with one of its GPUs, by NCCL's lines.
struct LoggedProcess {
    std::string host;
    std::int64_t pid = 0;
    std::optional<int> rank;
    std::string version;
    LogLine versionLine;
    std::string network; ///< "IB", "Socket"
    std::map<std::string, std::string> settings; ///< what the environment set
    bool foundNoAdapter = false; ///< for InfiniBand or RoCE
    LoggedChannels socket, sharedMemory, withGpuDirect, withoutGpuDirect, peerToPeer;
    bool receivesWithoutGpuDirect = false;
    bool hasTcpProvider = false; ///< the network's plugin runs over TCP
    bool hasNetworkWarning = false;
    bool isSharedMemoryPeer = false; ///< another process has such a channel to it
    std::optional<LoggedWarning> firstWarning;
    std::optional<LoggedLinkFault> linkFault;
};

/// The calls of one size, summed over the ranks.
struct LoggedCalls {
    std::string op; ///< "AllReduce"
    std::optional<int> groupSize;
    std::string dtype; ///< empty if unknown
    std::optional<Bytes> bytes; ///< by the convention of nccl-tests
    std::int64_t calls = 0;
};

/// A call that PyTorch's watchdog gave up on.
struct LoggedTimeout {
    std::optional<int> rank;
    std::string group; ///< the same on every rank; empty if unknown
    std::string groupDescription;
    std::optional<std::int64_t> sequence; ///< not printed before PyTorch 1.12
    std::string op; ///< "ALLREDUCE"
    std::optional<std::int64_t> elementsIn, elementsOut, waitedMilliseconds;
    std::optional<LogTime> time;
    LogLine line;

    /// "ALLREDUCE #42".
    [[nodiscard]] std::string describeCall() const;
};

/// How far a rank had got in a group, by its watchdog.
struct LoggedProgress {
    std::optional<int> rank;
    std::string group;
    std::string groupDescription;
    std::int64_t lastEnqueued = -1;
    std::optional<std::int64_t> failedAt;
    std::optional<LogTime> time;
    LogLine line;
};

/// A process whose end torchrun reports.
struct LoggedExit {
    std::optional<int> rank;
    std::string host;
    std::optional<std::int64_t> pid;
    int code = 0; ///< negative for a signal
    bool isRootCause = false; ///< it was the first to end on its host
    std::optional<LogTime> time;
    LogLine line;
};

/// The last line of an uncaught Python traceback, or an error with which the watchdog ends its process.
struct LoggedException {
    int rank = 0;
    LogLine line;
};

/// A node that Slurm gave up on.
struct LostHost {
    std::string host;
    LogLine line;
};

struct DumpedFrame {
    std::string name;
    std::string file;
    std::uint32_t line = 0;
    auto operator<=>(const DumpedFrame&) const = default;
};

struct DumpedThread {
    std::string name;
    std::optional<std::int64_t> id; ///< the system's
    std::vector<DumpedFrame> frames; ///< the innermost first
};

/// One process, as `py-spy dump` found it.
struct DumpedProcess {
    std::string file;
    std::string host;
    std::optional<std::int64_t> pid;
    std::optional<int> rank;
    std::vector<DumpedThread> threads; ///< the main thread first
};

/// The logs and stack dumps of one run of a job.
struct JobLog {
    std::vector<std::string> files;
    std::size_t logCount = 0; ///< of those, the ones with more than stacks
    std::optional<int> worldSize;
    std::vector<LoggedProcess> processes; ///< by rank, and then those without one
    std::map<int, std::string> hosts; ///< by rank
    std::set<int> ranks; ///< that printed anything
    std::set<std::string> bareVersions; ///< of NCCL, which name no process
    /// By rank, the versions that NCCL's warning of a mismatch gives, with the line that gives them.
    std::map<int, std::pair<std::string, LogLine>> warnedVersions;
    std::vector<LoggedCalls> collectives; ///< in the order of their first calls
    std::vector<LoggedTimeout> timeouts; ///< of the last hang, the earliest first
    std::vector<LoggedProgress> progress; ///< in that hang
    std::vector<LoggedExit> exits; ///< the root causes first, and the earliest of those
    std::vector<LoggedException> exceptions; ///< the first of each rank
    std::vector<LostHost> lostHosts;
    bool isOfAnotherTime = false; ///< than the capture that it was read for
    std::vector<DumpedProcess> dumpedProcesses; ///< without launchers and the workers of loaders
    std::vector<std::string> notes; ///< on what was left out
};

/// "node1" for "node1.cluster.example", as NCCL prints it. An address stays whole.
std::string_view shortHostName(std::string_view host);

} // namespace ringfire
