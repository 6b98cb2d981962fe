#include "core/bench/tracer.h"

#include <algorithm>
#include <cmath>

namespace ringfire::bench {

Tracer::Tracer(const std::vector<StampRing>& rings, int perReplay, int replays, Nanos now)
    : m_perReplay(static_cast<std::size_t>(perReplay))
    , m_total((m_perReplay + 1) * static_cast<std::size_t>(replays))
{
    for (const StampRing& ring : rings)
        m_lanes.emplace_back(Lane{ring, {}, now}).stamps.reserve(m_total);
}

void Tracer::poll(Nanos now)
{
    using enum StampRing::Reading::State;
    for (Lane& lane : m_lanes) {
        while (lane.stamps.size() < m_total) {
            const StampRing::Reading reading = lane.ring.read(lane.stamps.size());
            if (reading.state == Pending)
                break;
            lane.stamps.push_back(reading.state == Valid ? std::optional(reading.time) : std::nullopt);
            lane.lastProgress = now;
        }
    }
}

std::vector<Tracer::Position> Tracer::waitingFor() const
{
    std::vector<Position> inFlight;
    std::optional<Position> nextReplay;
    Nanos anyProgress = INT64_MIN;
    for (std::size_t i = 0; i < m_lanes.size(); ++i) {
        const std::size_t seen = m_lanes[i].stamps.size();
        Position position{static_cast<int>(i), static_cast<int>(seen / (m_perReplay + 1)), {}, m_lanes[i].lastProgress};
        anyProgress = std::max(anyProgress, position.since);
        if (const std::size_t boundary = seen % (m_perReplay + 1); boundary > 0) {
            position.collective = static_cast<int>(boundary - 1);
            inFlight.push_back(position);
        } else if (seen < m_total && (!nextReplay || position.replay < nextReplay->replay)) {
            nextReplay = position;
        }
    }
    // A replay starts only when every communicator has finished the last, so until then it is not late.
    if (inFlight.empty() && nextReplay)
        return {{nextReplay->communicator, nextReplay->replay, {}, anyProgress}};
    std::ranges::sort(inFlight, {}, [](const Position& p) { return std::pair(p.since, p.communicator); });
    return inFlight;
}

std::uint64_t Tracer::stampsSeen() const
{
    std::uint64_t seen = 0;
    for (const Lane& lane : m_lanes)
        seen += lane.stamps.size();
    return seen;
}

void Tracer::addTo(Measurement& measurement, int rank, ClockPair before, ClockPair after) const
{
    const auto sinceBefore = [&](std::uint64_t time) {
        return static_cast<Nanos>((time - before.stampTime) & kStampTimeMask);
    };
    // The clocks drift apart by up to 100 µs a second. More than that is the error of reading them.
    const auto span = static_cast<double>(std::max<Nanos>(sinceBefore(after.stampTime), 1));
    const double rate = std::clamp(static_cast<double>(after.epochTime - before.epochTime) / span, 0.9999, 1.0001);
    for (std::size_t i = 0; i < m_lanes.size(); ++i) {
        CollectiveRecords& records =
            measurement.records.emplace_back(CollectiveRecords{rank, static_cast<int>(i), before.epochTime});
        auto stamps = m_lanes[i].stamps;
        stamps.resize(m_total);
        for (std::size_t at = 0; at < m_total; ++at) {
            if (at % (m_perReplay + 1) == m_perReplay)
                continue;
            Nanos start = CollectiveRecords::kLost;
            Nanos duration = 0;
            if (stamps[at] && stamps[at + 1]) {
                start = std::llround(static_cast<double>(sinceBefore(*stamps[at])) * rate);
                duration = sinceBefore(*stamps[at + 1]) - sinceBefore(*stamps[at]);
            }
            measurement.lost += start == CollectiveRecords::kLost ? 1 : 0;
            measurement.clamped += duration < 0 ? 1 : 0;
            records.starts.push_back(start);
            records.ends.push_back(start + std::max<Nanos>(duration, 0));
        }
    }
}

} // namespace ringfire::bench
