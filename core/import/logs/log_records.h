#pragma once

#include "core/base/limits.h"
#include "core/model/logs/job_log.h"

#include <absl/container/flat_hash_map.h>

#include <array>

namespace ringfire {

/// Repeats are held once, so that memory follows this and not the size of a log.
constexpr Limit kLogRecords{"distinct processes, communicators, failures and frames in a log", 500'000};

/// A process's place in a communicator.
struct LoggedCommunicator {
    int rank = 0;
    int size = 0;
    std::string id; ///< the same on all its ranks. Empty before NCCL 2.18, and for one that was split from another
    bool isSplit = false;
    std::uint64_t line = 0;
};

constexpr auto kLoggedOps =
    std::to_array<std::string_view>({"AllReduce", "AllGather", "ReduceScatter", "Broadcast", "Reduce", "Send", "Recv",
                                     "AllToAll", "AlltoAll", "Gather", "Scatter"});

struct CallSize {
    std::string_view op; ///< of kLoggedOps
    std::int64_t count = 0;
    int groupSize = 0; ///< 0 if unknown
    int dataType = 0;

    bool operator==(const CallSize&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const CallSize& size)
    {
        return Hash::combine(std::move(hash), size.op.size(), size.count, size.groupSize, size.dataType);
    }
};

struct CallTally {
    std::int64_t calls = 0;
    std::uint64_t firstLine = 0;
};

/// A LoggedProcess as one file has it, before ranks are known.
struct ProcessRecords : LoggedProcess {
    LogLine first;
    int device = 0;
    /// How the lines of channels name its GPU: by bus id, or by its number on the host.
    std::string busId, hostDevice;
    std::set<std::string> addresses;
    std::map<std::string, LoggedCommunicator, std::less<>> communicators; ///< by their address in the process
    std::set<std::string, std::less<>> sharedMemoryPeers; ///< GPUs, as those lines name them
    std::map<int, std::string> peerVersions; ///< by rank in a communicator, from the warning of a mismatch
    absl::flat_hash_map<CallSize, CallTally> calls;
};

/// What a watchdog's line says of its rank.
struct WatchdogRank {
    std::optional<int> global;
    std::optional<int> inGroup;
};

struct TimeoutRecord : LoggedTimeout {
    WatchdogRank who;
};

struct ProgressRecord : LoggedProgress {
    WatchdogRank who;
};

struct DumpRecord : DumpedProcess {
    std::string label; ///< what srun or pdsh put before its lines
};

/// All that one file says.
struct LogRecords {
    std::shared_ptr<const std::string> file;
    std::optional<int> rankInName;
    std::optional<int> numberInName;
    std::vector<ProcessRecords> processes;
    std::set<std::string> bareVersions;
    std::int64_t unlistedCalls = 0; ///< once there were too many sizes
    std::set<int> ranks; ///< by PyTorch's prefix
    std::vector<TimeoutRecord> timeouts;
    std::vector<ProgressRecord> progress;
    std::vector<LoggedExit> exits;
    std::vector<LoggedException> exceptions;
    std::vector<LostHost> lostHosts;
    std::vector<DumpRecord> dumps;
    std::size_t size = 0; ///< towards kLogRecords

    [[nodiscard]] bool hasMessages() const
    {
        return !processes.empty() || !timeouts.empty() || !progress.empty() || !exits.empty() || !exceptions.empty()
            || !lostHosts.empty();
    }
    [[nodiscard]] bool isEmpty() const { return !hasMessages() && dumps.empty(); }
    void countRecord() { kLogRecords.check(++size); }
    /// With the start of `text`, if any, to quote.
    [[nodiscard]] LogLine lineAt(std::uint64_t number, std::string_view text = {}) const;
};

} // namespace ringfire
