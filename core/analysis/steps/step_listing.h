#pragma once

#include "core/analysis/job/step_time.h"
#include "core/analysis/steps/graph_coverage.h"

namespace ringfire {

/// One step of one rank. The figures of the GPU are of the work launched in it, and unknown without GPU events.
struct StepRow {
    std::size_t rank = 0; ///< index into Capture::ranks
    std::int64_t number = 0;
    Batch batch;
    Nanos time = 0; ///< as stepTimeOf() counts it for the rank alone
    bool inferred = false;
    std::optional<std::int64_t> kernels;
    std::optional<Nanos> gpuBusy; ///< the union of its work, summed over devices
    /// The GPU's idle time from the work of earlier steps to that of this one. Unknown unless both have some.
    std::optional<Nanos> gpuGap;
    std::optional<Nanos> hostGap; ///< the part of that in which no launching thread waited for the GPU
    std::optional<std::int64_t> graphKernels;
    std::optional<std::int64_t> matchedKernels;
    std::optional<Nanos>
        usualTime; ///< the median of the rank's steps of this phase and about this size, if many enough
    bool isSlow = false; ///< far beyond that
};

/// The steps of one phase, as medians over the steps of all listed ranks.
struct PhaseRow {
    std::optional<BatchPhase> phase;
    std::size_t count = 0;
    Nanos time = 0;
    Nanos p95 = 0;
    std::optional<std::int64_t> requests, tokens;
    std::optional<Nanos> gpuBusy, hostGap;
};

/// The steps of a capture, or of one of its ranks. Immutable.
struct StepListing {
    StepListing(std::shared_ptr<const Capture> listed, std::optional<std::size_t> onlyRank, const Progress& progress);

    std::shared_ptr<const Capture> capture;
    std::optional<std::size_t> rank;
    std::vector<StepRow> rows; ///< by step, then by rank
    std::vector<PhaseRow> phases; ///< empty unless an engine marks the steps
    std::optional<StepTime> time;
    GraphCoverage graphs;

    /// The first listed rank that has steps. Null if there is none.
    [[nodiscard]] const Rank* leadingRank() const { return rows.empty() ? nullptr : &capture->ranks[rows[0].rank]; }
    [[nodiscard]] std::size_t slowCount() const { return std::ranges::count(rows, true, &StepRow::isSlow); }
};

} // namespace ringfire
