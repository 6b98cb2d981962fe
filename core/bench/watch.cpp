#include "core/bench/watch.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

namespace ringfire::bench {

Nanos steadyNow()
{
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Nanos epochNow()
{
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void Watch::begin(std::string activity, Nanos allowance)
{
    const std::scoped_lock lock(m_mutex);
    m_activity = std::move(activity);
    ++m_activities;
    m_since = m_clock();
    m_allowance = allowance;
    m_tracer.reset();
}

void Watch::beginTracing(std::string activity, const std::vector<StampRing>& rings, int perReplay, int replays,
                         Nanos allowance)
{
    begin(std::move(activity), allowance);
    const std::scoped_lock lock(m_mutex);
    m_tracer.emplace(rings, perReplay, replays, m_since);
}

Tracer Watch::endTracing()
{
    const std::scoped_lock lock(m_mutex);
    m_since = m_clock();
    m_tracer->poll(m_since);
    ++m_activities;
    return *std::exchange(m_tracer, {});
}

std::optional<std::string> Watch::poll()
{
    const std::scoped_lock lock(m_mutex);
    const Nanos now = m_clock();
    std::vector<Tracer::Position> waiting;
    if (m_tracer) {
        m_tracer->poll(now);
        waiting = m_tracer->waitingFor();
    }
    if (!waiting.empty())
        m_since = waiting.front().since;
    if (now - m_since <= m_timeout + m_allowance)
        return std::nullopt;
    std::erase_if(waiting,
                  [&](const Tracer::Position& position) { return now - position.since <= m_timeout + m_allowance; });
    return fmt::format("stuck for {} in {}", formatTime(now - m_since), describe(waiting));
}

std::string Watch::describe() const
{
    const std::scoped_lock lock(m_mutex);
    return describe(m_tracer ? m_tracer->waitingFor() : std::vector<Tracer::Position>());
}

std::string Watch::describe(const std::vector<Tracer::Position>& positions) const
{
    std::vector<std::string> parts;
    parts.reserve(positions.size());
    for (const auto& [communicator, replay, collective, since] : positions) {
        parts.push_back(
            collective ? fmt::format("replay {}, collective {}, communicator {}", replay, *collective, communicator)
                       : fmt::format("replay {}, which has not started", replay));
    }
    return parts.empty() ? m_activity : m_activity + ": " + join(parts, "; ");
}

std::pair<std::uint64_t, std::uint64_t> Watch::progress() const
{
    const std::scoped_lock lock(m_mutex);
    return {m_activities, m_tracer ? m_tracer->stampsSeen() : 0};
}

} // namespace ringfire::bench
