#pragma once

#include "core/base/units.h"

#include <fmt/core.h>

#include <vector>

namespace ringfire::test {

/// A made-up log in the layout of nccl-tests, from sizes and their times in microseconds.
inline std::string allReduceLog(int ranks, const std::vector<std::pair<Bytes, double>>& rows)
{
    std::string log = "# Collective test starting: all_reduce_perf\n"
                      "# nThread 1 nGpus 1 minBytes 8 maxBytes 8 step: 2(factor) iters: 20 validation: 1 graph: 0\n";
    for (int rank = 0; rank < ranks; ++rank)
        log += fmt::format("#  Rank {0} Group 0 Pid 1{0} on gpu7 device {0} [0x0{0}] Made-up GPU\n", rank);
    log += "#  out-of-place  in-place\n# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
    for (const auto& [bytes, micros] : rows) {
        const double speed = static_cast<double>(bytes) / micros / 1000;
        const std::string half = fmt::format("{:.2f} {:.2f} {:.2f} 0", micros, speed, speed * 2 * (ranks - 1) / ranks);
        log += fmt::format("  {} {} float sum -1 {} {}\n", bytes, bytes / 4, half, half);
    }
    return log + "# Out of bounds values : 0 OK\n";
}

} // namespace ringfire::test
