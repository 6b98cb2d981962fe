#pragma once

#include "core/bench/groups.h"
#include "core/model/run.h"

#include <memory>

namespace ringfire::bench {

constexpr std::array<std::string_view, 7> kAlgorithmNames{"Ring",          "Tree",         "NVLS", "NVLSTree",
                                                          "CollNetDirect", "CollNetChain", "PAT"};
constexpr std::array<std::string_view, 3> kProtocolNames{"LL", "LL128", "Simple"};

/// A part of a run, for which each group makes its communicators. All its groups measure the same rows, in step.
struct Stage {
    std::shared_ptr<const Round> groups; ///< of one size
    /// Yet to be measured, and none for the overhead. Other rounds may add to the same rows.
    std::shared_ptr<const std::vector<RunRow>> rows;
    std::size_t firstRow = 0; ///< among all those of the run
    int round = 0;
    bool isFirstRound = true;
    bool isLastRound = true;

    /// Its rows have one collective if this is forced.
    [[nodiscard]] Tuning tuning() const { return rows->empty() ? Tuning() : rows->front().tuning; }
    [[nodiscard]] bool hasGroups() const { return !rows->empty() && rows->front().groupSize; }
    /// Whether the run goes on if a group fails.
    [[nodiscard]] bool mayFail() const { return hasGroups() || tuning().isForced(); }
    /// By rank; -1 for one that rests.
    [[nodiscard]] std::vector<int> groupOfEach(int ranks) const;
};

/// The rows that some items give on a group of `ranks`. The plan has its defaults filled in. Sizes that round to
/// nothing, or to that of the row before, give none.
std::vector<RunRow> rowsOf(const Plan& plan, const std::vector<PlanItem>& items, int ranks);

/// In order. `hosts` is as for roundsOf(). Throws an Error if there is nothing to measure.
std::vector<Stage> stagesOf(const Plan& plan, const std::vector<int>& hosts);

/// Drops the items that are larger than a rank has room for, unless all are. 0 is no limit. Returns their number.
std::size_t dropWhatDoesNotFit(Plan& plan, Bytes largest);

} // namespace ringfire::bench
