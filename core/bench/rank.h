#pragma once

#include "core/base/placement.h"
#include "core/bench/backends.h"
#include "core/bench/letters.h"
#include "core/bench/stage_work.h"

#include <list>

namespace ringfire::bench {

/// What is known of a rank's host and GPU before a backend is up.
RunDevice deviceOf(const Placement& place, const Probe& found);

/// The life of one rank: it greets the recorder, and keeps watch over its work in each stage.
class RankWork {
public:
    /// If `found` has a fault, that is all that the rank has to say.
    RankWork(Plan plan, Placement place, Probe found, Rendezvous& rendezvous, Connect connector = connect);
    /// Waits for the threads. One that is stuck in a library never ends, so end the process instead.
    ~RankWork() = default;

    /// Returns the rank's last word, once it has sent it and has had a moment to release its device.
    RankEnding live();

private:
    [[nodiscard]] Hello hello() const;
    void goThroughStages();
    void takePart(const Stage& stage, std::size_t serial);
    StageWork& startWork(const Stage& stage, const GroupLink::Seat& seat);
    /// Nothing if the run has ended meanwhile.
    std::optional<std::string> await(const std::string& key, const std::string& activity, Nanos patience);
    /// Why the run is over for this rank, if it is. It also answers the recorder's pulse.
    std::optional<std::pair<RankEnding::How, std::string>> interruption(const std::function<std::string()>& activity);
    [[nodiscard]] Nanos timeout() const { return static_cast<Nanos>(m_plan.timeoutSeconds * 1e9); }

    Plan m_plan;
    Placement m_place;
    Probe m_found;
    Rendezvous& m_rendezvous;
    Connect m_connect;
    Start m_start;
    std::vector<Stage> m_stages;
    std::optional<RankEnding> m_ending;
    std::atomic<bool> m_hasDescribed = false;
    std::optional<std::string> m_pulse;
    Nanos m_lastPulse = steadyNow();
    Nanos m_nextLook = 0;
    std::list<StageWork> m_works; ///< the latest, after any that are stuck for good
};

} // namespace ringfire::bench
