#pragma once

#include "core/bench/backend.h"
#include "core/bench/record/ending.h"
#include "core/bench/watch.h"

#include <functional>
#include <thread>

namespace ringfire::bench {

using Connect = std::function<std::unique_ptr<Backend>(const Membership&)>;

/// A thread that connects one rank to its group and takes it through one stage.
class StageWork {
public:
    /// `join` makes the membership from this work's own link and progress.
    StageWork(Rendezvous& rendezvous, const GroupLink::Seat& seat, Nanos timeout,
              const std::function<Membership(GroupLink&, const Progress&)>& join, Connect connector);
    /// Waits for the thread. One that is stuck in a library never ends, so end the process instead.
    ~StageWork() = default;

    /// Drains the stamps. Returns how the work has ended, if it has or is stuck.
    std::optional<RankEnding> poll();
    /// Gives it up, unless it has ended already.
    void end(RankEnding::How how, std::string message);
    [[nodiscard]] std::string describe() const { return m_watch.describe(); }
    /// Gives the thread some time to release its device. False if it has not.
    [[nodiscard]] bool awaitTeardown(Nanos patience) const;

private:
    void work(const Connect& connector);

    Progress m_progress;
    Watch m_watch;
    GroupLink m_link;
    Membership m_membership;
    std::mutex m_mutex;
    std::optional<RankEnding> m_ending;
    std::atomic<bool> m_tornDown = false;
    std::jthread m_thread;
};

} // namespace ringfire::bench
