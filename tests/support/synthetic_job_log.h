#pragma once

#include <fmt/core.h>

// Made-up lines in the forms that NCCL, PyTorch and torchrun print.

namespace ringfire::test {

/// Where a rank runs.
struct LoggedPlace {
    std::string host;
    int pid = 0;
    int gpu = 0;

    [[nodiscard]] std::string info(std::string_view text) const
    {
        return fmt::format("{}:{}:{} [{}] NCCL INFO {}\n", host, pid, pid + 40, gpu, text);
    }
    [[nodiscard]] std::string warning(std::string_view text) const
    {
        return fmt::format("[2026-03-05 09:14:02] {}:{}:{} [{}] net_ib.cc:1 NCCL WARN {}\n", host, pid, pid + 40, gpu,
                           text);
    }
    [[nodiscard]] std::string init(int rank, int size, int id = 1) const
    {
        return info(
            fmt::format("ncclCommInitRank comm 0x{0}a0 rank {1} nranks {2} cudaDev {3} nvmlDev {3} busId {3}7000 "
                        "commId 0x{0}f - Init COMPLETE",
                        id, rank, size, gpu));
    }
};

/// The first lines of a run on hosts named PREFIX0, PREFIX1 and so on. Rank R has the pid 1000 * `id` + R.
inline std::string logOfStart(int ranks, int ranksOnHost, std::string_view prefix = "node", int id = 1)
{
    std::string log;
    for (int rank = 0; rank < ranks; ++rank) {
        const LoggedPlace place{fmt::format("{}{}", prefix, rank / ranksOnHost), 1000 * id + rank, rank % ranksOnHost};
        log += place.info(fmt::format("Bootstrap : Using eth0:192.0.2.{}<0>", rank / ranksOnHost));
        log += place.init(rank, ranks, id);
    }
    return log;
}

/// A timeout in the default group.
inline std::string logOfTimeout(int rank, int sequence, std::string_view clock = "10:20:07",
                                std::string_view op = "ALLREDUCE")
{
    return fmt::format(
        "[rank{0}]:[E305 {2}.1 ProcessGroupNCCL.cpp:1] [Rank {0}] Watchdog caught collective operation "
        "timeout: WorkNCCL(SeqNum={1}, OpType={3}, NumelIn=8, NumelOut=8, Timeout(ms)=600000) ran for "
        "600012 milliseconds before timing out.\n"
        "[rank{0}]:[E305 {2}.2 ProcessGroupNCCL.cpp:2] [PG ID 0 PG GUID 0(default_pg) Rank {0}]  failure "
        "detected by watchdog at work sequence id: {1} PG status: last enqueued work: {1}, last "
        "completed work: {4}\n",
        rank, sequence, clock, op, sequence - 1);
}

inline std::string logOfRootCause(int rank, std::string_view host, int code)
{
    return fmt::format(
        "Root Cause (first observed failure):\n[0]:\n  time      : 2026-03-05_10:21:09\n  host      : {}\n"
        "  rank      : {} (local_rank: 0)\n  exitcode  : {} (pid: 4100)\n",
        host, rank, code);
}

} // namespace ringfire::test
