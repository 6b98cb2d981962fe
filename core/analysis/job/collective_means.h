#pragma once

#include "core/analysis/job/collective_table.h"
#include "core/analysis/job/period.h"
#include "core/table/cell.h"

namespace ringfire {

/// What some calls come to on one rank, in one step. A time is unknown if no call has it, and a lower bound if only
/// some do.
struct MeanCalls {
    double count = 0;
    Cell time, wait, exposed; ///< in nanoseconds
};

/// The rows of a table of collectives, averaged over the ranks and steps that pass its filter.
struct CollectiveMeans {

    Period::Kind span = Period::Kind::Steps; ///< the recording if the calls have no steps
    std::size_t ranks = 0;
    std::size_t steps = 0; ///< the most that one of those ranks has
    std::size_t leftOut = 0; ///< calls outside every step
    std::optional<StepTime> stepTime;
    MeanCalls all;
    std::vector<MeanCalls> rows;

    /// "in a step", "in the range" or "in the recording".
    [[nodiscard]] std::string_view within() const;
    /// "one step of one rank, as the mean of 4 ranks and 3 steps".
    [[nodiscard]] std::string describe() const;
};

CollectiveMeans meansOf(const JobAnalysis& job, const std::vector<CollectiveRow>& rows, const Filter& filter,
                        const Progress& progress);

} // namespace ringfire
