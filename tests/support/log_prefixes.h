#pragma once

#include "core/base/text.h"

#include <array>

namespace ringfire::test {

/// What launchers, containers, CI and loggers put before each line.
constexpr auto kLogPrefixes = std::to_array<std::string_view>({
    "\x1b[36m(worker pid=123)\x1b[0m ",
    "(head, rank=0, pid=3010) ",
    "nccl-1  | ",
    "nccl-launcher main ",
    "2026-01-01T10:00:00.123456789Z stdout F ",
    "2026-01-01T10:00:00.123000+00:00 job/abc ",
    "10:00:00  ",
    "bench\tRun nccl\t2026-01-01T10:00:00.1234567Z ",
    "2026-01-01T10:00:00.123456Z 01O ",
    "2026-01-01 10:00:00,123 - INFO - ",
    "2026-01-01 10:00:00,123 INFO ",
    "INFO:root:",
    "I0101 10:00:00.123456 123 run.py:12] ",
    "Jan 01 10:00:00 ",
    "Jan 01 10:00:00 node0 all_reduce_perf[123]: ",
    "1767261600.123 ",
    "Thu Jan  1 10:00:00 2026<stdout>:",
    "x3001c0s1b0n0 0: ",
    "> ",
    " 3: ",
    "[1,0]<stdout>:",
    "[default0]:",
    "node7: ",
    "#12 0.512 ",
    "[2026-01-01 10:00:00] ",
});

inline std::string withPrefix(std::string_view prefix, std::string_view text)
{
    std::string prefixed;
    for (const std::string_view line : split(text, '\n'))
        prefixed.append(prefix).append(line).append("\n");
    return prefixed;
}

} // namespace ringfire::test
