#pragma once

#include "core/base/progress.h"
#include "core/bench/meet/rendezvous.h"

namespace ringfire::bench {

/// One rank's part in one stage: its place in its group, and its way of talking to the others outside the backend. What
/// waits throws Cancelled once the progress is.
class GroupLink {
public:
    struct Seat {
        std::size_t stage = 0;
        int group = 0;
        int rank = 0; ///< within the group
        int ranks = 1;
    };

    GroupLink(Rendezvous& rendezvous, const Progress& progress, const Seat& seat)
        : m_rendezvous(rendezvous)
        , m_progress(progress)
        , m_seat(seat)
    {
    }

    [[nodiscard]] int rank() const { return m_seat.rank; }
    [[nodiscard]] int ranks() const { return m_seat.ranks; }

    // Each group has keys of its own.
    void put(const std::string& key, const std::string& value) const;
    [[nodiscard]] std::string await(const std::string& key) const;

    /// Waits for the ranks of all the stage's groups that have not failed, and returns the largest of their numbers.
    /// `share` goes to the recorder.
    std::int64_t step(std::int64_t number = 0, const std::string& share = {});

private:
    [[nodiscard]] std::string ownKey(const std::string& key) const;
    [[nodiscard]] std::string awaitValue(const std::string& key) const;

    Rendezvous& m_rendezvous;
    const Progress& m_progress;
    Seat m_seat;
    int m_steps = 0;
};

} // namespace ringfire::bench
