#pragma once

#include "core/bench/tracer.h"

#include <mutex>

namespace ringfire::bench {

Nanos steadyNow();
Nanos epochNow();

/// What a rank is doing. The thread that works says so here, and another looks in to drain the stamps and
/// to see whether it is stuck.
class Watch {
public:
    explicit Watch(Nanos timeout, Nanos (*clock)() = steadyNow)
        : m_timeout(timeout)
        , m_clock(clock)
        , m_since(clock())
    {
    }

    /// Work without stamps, which may take `allowance` and the timeout on top.
    void begin(std::string activity, Nanos allowance = 0);
    /// A batch whose collectives each have that time.
    void beginTracing(std::string activity, const std::vector<StampRing>& rings, int perReplay, int replays,
                      Nanos allowance = 0);
    Tracer endTracing();

    /// What is stuck, if anything.
    std::optional<std::string> poll();
    /// What is under way, down to the collective.
    [[nodiscard]] std::string describe() const;
    /// Ranks go through the same activities, so the one with the least of this is furthest behind.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> progress() const;

private:
    [[nodiscard]] std::string describe(const std::vector<Tracer::Position>& positions) const;

    Nanos m_timeout;
    Nanos (*m_clock)();
    mutable std::mutex m_mutex;
    std::string m_activity = "starting";
    std::uint64_t m_activities = 0;
    Nanos m_since;
    Nanos m_allowance = 0;
    std::optional<Tracer> m_tracer;
};

} // namespace ringfire::bench
