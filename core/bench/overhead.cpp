// How a Runner measures the cost of its own tracer.

#include "core/base/text.h"
#include "core/bench/runner.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire::bench {

/// An all-reduce that takes about as long as those of the published figures. The fastest rank decides for all.
Call Runner::findOverheadCall()
{
    constexpr double kWantedNanos = 140'000;
    constexpr double kMostBytes = 1 << 30;
    constexpr int kCalls = 10;
    constexpr int kReplays = 5;
    allocate(static_cast<std::size_t>(kMostBytes));
    Call call = callOf({CollectiveKind::AllReduce, DataType::Float, 0, std::size_t{1} << 20}, false);
    const std::string name = "the search for a size";
    for (int round = 0; round < 6; ++round) {
        const Nanos eager =
            runTraced(*ready({call, kCalls}, name), kCalls, kReplays, name, m_backend.firstUseAllowance()).elapsed;
        const std::unique_ptr<Batch> batch = ready({call, kCalls, true, false}, name, eager);
        lineUp(*batch, name);
        const double each = static_cast<double>(runUntraced(*batch, kReplays, name, eager)) / kCalls / kReplays;
        const double bytes = std::clamp(static_cast<double>(call.bytes()) * kWantedNanos / each, 1024.0, kMostBytes);
        call.count = static_cast<std::size_t>(step(name, static_cast<std::int64_t>(bytes) / 1024 * 256));
    }
    runTraced(*ready({call}, name), 1, 1, name);
    return call;
}

OverheadRow Runner::measureOverhead(const Call& call, int perGraph, int batches)
{
    OverheadRow row{perGraph, static_cast<Bytes>(call.bytes()), *m_plan.replays};
    const std::string name =
        fmt::format("the overhead of {} in a graph", formatCount(static_cast<std::size_t>(perGraph), "all_reduce"));
    const std::unique_ptr<Batch> traced = ready({call, perGraph, true}, name);
    const std::unique_ptr<Batch> untraced = ready({call, perGraph, true, false}, name);
    for (int i = 0; i < batches; ++i) {
        lineUp(*traced, name);
        const Pass pass = timeTraced(*traced, perGraph, row.replays, name);
        row.tracedNanos.push_back(static_cast<double>(pass.elapsed) / row.replays);
        Measurement stamps;
        pass.tracer.addTo(stamps, call.rank, {}, {});
        row.lost += stamps.lost;
        lineUp(*untraced, name);
        row.untracedNanos.push_back(static_cast<double>(runUntraced(*untraced, row.replays, name, 2 * pass.elapsed))
                                    / row.replays);
    }
    return row;
}

} // namespace ringfire::bench
