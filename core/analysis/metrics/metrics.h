#pragma once

#include "core/base/progress.h"
#include "core/model/capture.h"

namespace ringfire {

/// A stretch of the axis that all ranks share.
struct TimeSelection {
    TimeRange range;
    std::vector<Nanos> shifts; ///< by rank: what puts its own times on that axis

    /// The range by one rank's own clock.
    [[nodiscard]] TimeRange on(std::size_t rank) const
    {
        return {range.start - shifts[rank], range.end - shifts[rank]};
    }
    bool operator==(const TimeSelection&) const = default;
};

/// Which rows of a capture count. What is not set lets all pass.
struct Filter {
    std::optional<std::size_t> rank; ///< index into Capture::ranks
    /// A Track::label. GPU work passes if it ran on that stream or was launched from that thread.
    std::optional<std::string> track;
    std::optional<std::int64_t> step;
    /// A DeviceMemory::number, for the metrics in bytes. If not set, each rank's default device.
    std::optional<int> device;
    /// For live-bytes, on one rank. If not set, the end of the history or of the step.
    std::optional<Moment> moment;
    std::optional<TimeSelection> times;
    /// For the metrics of one rank's own time, in the place of `times`: ranges by its clock, sorted and apart. They are
    /// all weighed in one pass, since a profiler's schedule leaves a range for each of its cycles.
    std::optional<std::vector<TimeRange>> ranges;

    /// The selected times by one rank's own clock. All time if none are selected.
    [[nodiscard]] TimeRange timesOn(std::size_t rankIndex) const;
    /// `ranges`, or else the selected times on `rank`.
    [[nodiscard]] std::vector<TimeRange> rangesToWeigh() const;
    bool operator==(const Filter&) const = default;
};

/// The self weight of each node of a capture's tree.
using Weights = std::vector<Weight>;

struct MetricInfo {
    Metric metric;
    std::string_view name; ///< "gpu-time"
    std::string_view title; ///< "GPU time"
    Unit unit;
    std::string_view howToRecord;
    bool (*isRecorded)(const Rank&);
    /// Adds the rows of one rank, which is the one that the filter names. Null for critical-time, which needs the
    /// whole job's path.
    void (*accumulate)(const Rank&, const Filter&, const Progress&, Weights&);
};

/// Whether a rank has the events that a critical path is made of.
bool hasTimedWork(const Rank& rank);
/// Whether any rank has.
bool hasCriticalPath(const Capture& capture);

/// In the order of preference for a capture's default.
std::span<const MetricInfo> allMetrics();
const MetricInfo& infoOf(Metric metric);
std::optional<Metric> metricNamed(std::string_view name);
/// Those that the capture has rows for, its default first.
std::vector<Metric> metricsOf(const Capture& capture);

/// Adds the rows of the rank that the filter names, from its digest if it has one. These two are for any metric but
/// critical-time.
void weighRank(const Rank& rank, Metric metric, const Filter& filter, const Progress& progress, Weights& weights);
Weights weigh(const Capture& capture, Metric metric, const Filter& filter, const Progress& progress);

/// The values that Filter::track, Filter::step and Filter::device can take.
std::vector<std::string> trackLabels(const Capture& capture, Metric metric);
std::vector<std::int64_t> stepNumbers(const Capture& capture);
std::vector<int> deviceNumbers(const Capture& capture, std::optional<std::size_t> rank = {});

} // namespace ringfire
