#pragma once

#include "core/bench/backend.h"
#include "core/bench/watch.h"

#include <functional>

namespace ringfire::bench {

/// The rows that a plan gives, in order and yet to be measured. The plan has its defaults filled in.
/// Sizes that round to nothing, or to that of the row before, give none.
std::vector<RunRow> rowsOf(const Plan& plan);
/// Of the plan's rows, or of its rows of overhead.
std::size_t plannedRowCount(const Plan& plan);

/// Takes one rank through a plan.
class Runner {
public:
    Runner(const Membership& membership, Backend& backend, Watch& watch);

    /// Hands over this rank's share of each row as it is finished, in a Run that holds nothing else.
    void run(const std::function<void(const Run&)>& deliver);

private:
    [[nodiscard]] Call callOf(const RunRow& row, bool inPlace) const;
    void allocate(std::size_t bytes);
    Measurement measure(const RunRow& row, bool inPlace);
    std::optional<std::int64_t> check(const Schedule& schedule, const std::string& name);
    std::unique_ptr<Batch> ready(const Schedule& schedule, const std::string& name, Nanos allowance = 0);
    void lineUp(const std::string& name);

    struct Pass {
        Nanos elapsed;
        Tracer tracer;
    };
    Pass runTraced(Batch& batch, int perReplay, int replays, const std::string& name, Nanos allowance = 0);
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
