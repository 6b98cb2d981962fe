#pragma once

#include "core/bench/backend.h"
#include "core/bench/watch.h"

namespace ringfire::bench {

/// Collectives in a graph, and how many batches to time with and without stamps.
constexpr std::array<std::pair<int, int>, 3> kOverheadCases{{{1, 15}, {10, 7}, {kMostPerOverheadGraph, 3}}};

/// Takes one rank through a stage.
class Runner {
public:
    Runner(const Membership& membership, Backend& backend, Watch& watch);

    /// Hands the recorder this rank's share of each row as it is finished.
    void run();

private:
    [[nodiscard]] Call callOf(const RunRow& row, bool inPlace) const;
    std::int64_t step(const std::string& activity, std::int64_t number = 0, const std::string& share = {});
    void allocate(std::size_t bytes);
    /// It may lower the row's replays.
    Measurement measure(RunRow& row, bool inPlace);
    int affordableReplays(const RunRow& row, const Call& call, const std::string& name);
    std::optional<std::int64_t> check(const Schedule& schedule, const std::string& name);
    std::unique_ptr<Batch> ready(const Schedule& schedule, const std::string& name, Nanos allowance = 0);
    /// Before a timed pass of `batch`.
    void lineUp(Batch& batch, const std::string& name);

    struct Pass {
        Nanos elapsed;
        Tracer tracer;
    };
    Pass runTraced(Batch& batch, int perReplay, int replays, const std::string& name, Nanos allowance = 0);
    /// Of a batch that has been rewound.
    Pass timeTraced(Batch& batch, int perReplay, int replays, const std::string& name, Nanos allowance = 0);
    Nanos runUntraced(Batch& batch, int replays, const std::string& name, Nanos allowance);

    // In overhead.cpp.
    Call findOverheadCall();
    OverheadRow measureOverhead(const Call& call, int perGraph, int batches);

    const Membership& m_membership;
    const Plan& m_plan;
    Backend& m_backend;
    Watch& m_watch;
    std::size_t m_areaBytes = 0;
    std::uint32_t m_seed = 0;
    bool m_hasLinedUp = false;
};

} // namespace ringfire::bench
