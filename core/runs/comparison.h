#pragma once

#include "core/base/progress.h"
#include "core/runs/counterparts.h"

#include <memory>

namespace ringfire {

enum class SpeedVerdict : std::uint8_t { Faster, Same, Slower, NotComparable };
constexpr std::array<std::string_view, 4> kSpeedVerdictNames{"faster", "same", "slower", "not-comparable"};

struct CompareOptions {
    double thresholdPercent = 5;
    std::optional<double> linkGigabytes; ///< a second: the ceiling of bus bandwidth
};

/// Where a job's time in some collectives went, in ns: recorded = benchmark + wait + rest.
struct TimeSplit {
    double recorded = 0;
    double benchmark = 0;
    std::optional<double> wait; ///< where it is unknown, it is part of the rest
    double rest = 0; ///< negative if the job was faster than the benchmark
    double saving = 0; ///< the most that the benchmark's speed would take off the step
};

struct ComparedRow {
    const RecordedRun* run = nullptr; ///< with `row`, what the size comes from
    const RecordedRow* row = nullptr;
    ComparedSide base;
    ComparedSide candidate;
    std::optional<double> ratio; ///< candidate over base
    SpeedVerdict verdict = SpeedVerdict::NotComparable;
    std::string remark; ///< why there is no verdict, or what to bear in mind
    std::optional<TimeSplit> split; ///< of the mean call, if one side is a trace and the other a benchmark
};

struct SetupDifference {
    std::string what;
    std::string base;
    std::string candidate;
    bool isKnown = true; ///< otherwise one side has no record of it
};

/// What a job's median step would take if its transfers took as long as a benchmark's, by a replay of its graph.
struct StepPrediction {
    Nanos replayed = 0; ///< without a change
    std::vector<std::string> doubts; ///< why the replay is not reliable
    Nanos gain = 0; ///< negative if the benchmark is slower
    std::optional<Nanos> tunedGain; ///< with the winner of a sweep at each size, if any size has one
    std::string remark; ///< on the transfers that stay as recorded
};

/// One candidate against the baseline. The rows point into the two recordings.
struct Comparison {
    std::shared_ptr<const Recording> base;
    std::shared_ptr<const Recording> candidate;
    CompareOptions options;
    std::vector<SetupDifference> differences;
    std::vector<ComparedRow> rows;
    std::optional<TimeSplit> step; ///< of the mean step of one rank, over the rows that have a split
    double uncoveredNanos = 0; ///< the same step's time in the other rows
    std::optional<StepPrediction> prediction; ///< once predictStep() has been asked

    /// The side that is a trace, if just one is.
    [[nodiscard]] const Recording* job() const;
    /// Why a nightly check that allows this much would fail. Empty if it passes.
    [[nodiscard]] std::vector<std::string> failuresAbove(double percent) const;
};

Comparison compareRecordings(std::shared_ptr<const Recording> base, std::shared_ptr<const Recording> candidate,
                             const CompareOptions& options, const Progress& progress);

struct BenchmarkTime {
    std::optional<double> nanos;
    std::string obstacle; ///< why it is unknown
};

/// How long a benchmark takes for a job's row, measured or interpolated.
BenchmarkTime benchmarkTimeOf(const CounterpartIndex& benchmark, const RecordedRun& run, const RecordedRow& row);

/// The highest bus bandwidth of any row, in GB/s. Of a trace it is that of the fastest call.
std::optional<double> bestBusBandwidth(const Recording& recording);

} // namespace ringfire
