#pragma once

#include "core/bench/stages.h"

namespace ringfire::bench {

/// So that the file of a run on many ranks stays small.
constexpr std::size_t kMostRanksWithRecords = 8;

/// In either placement.
bool hasWrongResults(const RunRow& row);
bool hasFailedGroup(const RunRow& row);

/// Puts one row together from the shares of its ranks, round after round.
class RowTally {
public:
    RowTally(RunRow planned, int ranks, Average average);

    /// `shares` is by global rank, and has none for a group that has failed.
    void addRound(const Round& groups, int round, const std::map<int, RunRow>& shares);
    void addFailure(const std::vector<int>& group, int round, const std::string& why);

    [[nodiscard]] const RunRow& row() const { return m_row; }
    [[nodiscard]] bool hasTimes() const { return m_rounds > 0; }

private:
    struct Mean {
        double sum = 0;
        int count = 0;

        /// Returns the mean so far.
        double add(double value);
    };
    struct Sums {
        Mean ofGroups;
        std::vector<Mean> times;
        std::vector<Mean> medians;
    };
    /// Of one group's ranks, in order.
    using Shares = std::vector<const Measurement*>;

    /// Returns the group's time.
    double addGroup(Measurement& total, Sums& sums, const std::vector<int>& group, const Shares& shares) const;

    RunRow m_row;
    std::size_t m_ranks;
    Average m_average;
    int m_rounds = 0;
    Sums m_outOfPlace;
    Sums m_inPlace;
};

} // namespace ringfire::bench
