#pragma once

#include "core/bench/stamp_ring.h"
#include "core/model/run.h"

namespace ringfire::bench {

/// One instant on the clock that stamps are made with, and on the host's.
struct ClockPair {
    std::uint64_t stampTime = 0;
    Nanos epochTime = 0;
};

/// Follows one batch through its stamps, and is its watchdog. It reads no clock and calls no device.
///
/// Each communicator has a ring. Neighbours share a stamp, so a replay of N collectives leaves N + 1, and
/// collective i is in flight from stamp i until stamp i + 1.
class Tracer {
public:
    Tracer(const std::vector<StampRing>& rings, int perReplay, int replays, Nanos now);

    /// Takes in the stamps that have arrived.
    void poll(Nanos now);

    struct Position {
        int communicator = 0;
        int replay = 0;
        std::optional<int> collective; ///< none if the replay has not started
        Nanos since = 0;

        bool operator==(const Position&) const = default;
    };
    /// The collectives in flight, the oldest first, each with a timer of its own. With none in flight, the
    /// replay that should start next. Empty once all is done.
    [[nodiscard]] std::vector<Position> waitingFor() const;
    /// Over all communicators.
    [[nodiscard]] std::uint64_t stampsSeen() const;

    /// Fills in the records and counts the losses. The clocks, read around the batch, place it on the host's.
    void addTo(Measurement& measurement, int rank, ClockPair before, ClockPair after) const;

private:
    struct Lane {
        StampRing ring;
        std::vector<std::optional<std::uint64_t>> stamps;
        Nanos lastProgress;
    };

    std::vector<Lane> m_lanes;
    std::size_t m_perReplay;
    std::size_t m_total; ///< of one lane's stamps
};

} // namespace ringfire::bench
