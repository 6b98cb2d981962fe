#pragma once

#include "core/bench/meet/rendezvous.h"
#include "core/bench/record/ending.h"
#include "core/bench/record/run_book.h"

namespace ringfire::bench {

/// Keeps the ranks of one stage in step, and goes on without a group that has failed.
class StageKeeper {
public:
    /// Lets the ranks begin.
    StageKeeper(const Stage& stage, std::size_t serial, Hub& hub, RunBook& book, const Run& run);

    [[nodiscard]] std::size_t serial() const { return m_serial; }
    void addStep(int rank, std::int64_t number, const std::string& share);
    void addLeaving(int rank, const RankEnding& ending);

    /// Once all ranks have come to a step, gives their shares to the book and returns true. Then call release().
    bool completeStep();
    void release();
    /// Once all ranks have left, tells the book how the groups have fared and returns true.
    bool complete();

private:
    const Stage& m_stage;
    std::size_t m_serial;
    Hub& m_hub;
    RunBook& m_book;
    const Run& m_run;
    std::vector<int> m_groupOf;
    std::map<int, std::size_t> m_failedAt; ///< by group, the row
    std::map<int, RankEnding> m_left;
    int m_steps = 0;
    std::map<int, std::int64_t> m_numbers; ///< of the ranks that have come to this step
    std::map<int, Run> m_shares;
};

} // namespace ringfire::bench
