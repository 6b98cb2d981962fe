#pragma once

#include "core/base/text.h"
#include "tests/support/support.h"
#include "tests/support/synthetic_log.h"

namespace ringfire::test {

/// A made-up log of one rank on each of two hosts, whose largest size has this bus bandwidth in GB/s.
inline std::string pairLog(const std::string& first, const std::string& second, double gigabytes)
{
    const std::string log = allReduceLog(2, {{1'000'000, 200}, {1'000'000'000, 1e6 / gigabytes}});
    return replaceAll(replaceAll(log, "gpu7 device 0", first + " device 0"), "gpu7 device 1", second + " device 0");
}

/// Writes a log for each pair of the hosts n0, n1 and so on. One with a bandwidth of 0 fails before its first row.
inline Path writePairLogs(const Scratch& files, int hosts, const std::function<double(int, int)>& gigabytes)
{
    for (int first = 0; first < hosts; ++first) {
        for (int second = first + 1; second < hosts; ++second) {
            const double speed = gigabytes(first, second);
            std::string log = pairLog(fmt::format("n{}", first), fmt::format("n{}", second), speed > 0 ? speed : 1);
            if (speed <= 0)
                log = log.substr(0, log.find("  1000000 ")) + "n0: Test NCCL failure common.cu:1 'remote error'\n";
            files.write(fmt::format("pairs/nccl_n{}_n{}.log", first, second), log);
        }
    }
    return files.path("pairs");
}

/// The same log as NCCL writes it when it is forced to an algorithm and a protocol.
inline std::string forcedLog(std::string_view algorithm, std::string_view protocol, const std::string& log)
{
    return fmt::format("gpu7:1:1 [0] NCCL INFO NCCL_ALGO set by environment to {}\n"
                       "gpu7:1:1 [0] NCCL INFO NCCL_PROTO set by environment to {}\n{}",
                       algorithm, protocol, log);
}

/// Tree/LL wins at 1 KiB and 4 KiB, Ring/Simple is within noise at 16 KiB and wins at 64 KiB.
inline Path writeTuningLogs(const Scratch& files)
{
    files.write("sweep/a.log", allReduceLog(2, {{1024, 100}, {4096, 100}, {16'384, 200}, {65'536, 400}}));
    files.write("sweep/b.log",
                forcedLog("TREE", "ll", allReduceLog(2, {{1024, 80}, {4096, 50}, {16'384, 300}, {65'536, 900}})));
    files.write("sweep/c.log",
                forcedLog("Ring", "Simple", allReduceLog(2, {{1024, 150}, {4096, 150}, {16'384, 194}, {65'536, 300}})));
    return files.path("sweep");
}

} // namespace ringfire::test
