#pragma once

#include "core/bench/record/row_tally.h"
#include "core/bench/record/run_table.h"

#include <functional>

namespace ringfire::bench {

/// Enters what the stages measure into the run, and prints each row once it is whole. Of several cycles, the run keeps
/// each row's latest, or the first that went wrong.
class RunBook {
public:
    /// Bus bandwidth is averaged over the rows in graphs, or else over the eager ones.
    RunBook(Run& run, std::function<void(const std::string&)> print, bool averagesGraphs);

    void beginStage(const Stage& stage, bool isFirstCycle);
    /// The stage's next row, or its next row of overhead. The shares are by global rank.
    void addShares(std::map<int, Run> shares);
    /// A group that did not measure the stage's rows from `row` on.
    void addFailure(const std::vector<int>& group, std::size_t row, const std::string& why, bool isRefusal);
    void endStage();

    [[nodiscard]] std::size_t rowsOfStageDone() const { return m_done; }
    /// In GB/s, as nccl-tests has it: the mean over the rows that NCCL was left to tune, and over both placements.
    [[nodiscard]] std::optional<double> averageBandwidth() const;
    /// Empty unless a group has failed.
    [[nodiscard]] std::string failures() const;

private:
    void enter(std::size_t row);
    void show(const RunRow& row);

    Run& m_run;
    std::function<void(const std::string&)> m_print;
    bool m_averagesGraphs;
    const Stage* m_stage = nullptr;
    bool m_isFirstCycle = true;
    std::vector<RowTally> m_tallies; ///< of the stage's rows
    std::size_t m_done = 0;
    /// Why the rows have no time, if they are forced and have none.
    std::string m_refusal;
    bool m_hasFailed = false; ///< a group of these rows has, other than by a refusal
    std::map<std::size_t, std::size_t> m_places; ///< in the run, by a row's number
    std::string m_title; ///< of the part of the table that is being printed
    std::vector<double> m_bandwidths;
    std::size_t m_failures = 0;
    std::string m_firstFailure;
};

} // namespace ringfire::bench
