#pragma once

#include "core/analysis/metrics/metrics.h"

namespace ringfire {

/// What a device is doing at an instant. A copy counts only while no kernel runs.
enum class GpuState : std::uint8_t { Compute, Overlapped, Exposed, Copy, Idle };

/// A stretch of a device's time in one state.
struct GpuStretch {
    TimeRange range;
    GpuState state = GpuState::Idle;
    /// The event that it goes to: the most recently started communication kernel, or else compute kernel, or
    /// else copy. For idle time, the event that ends it.
    std::uint32_t stream = 0;
    std::uint32_t row = 0;
    /// The earliest launch of the compute kernels and copies that have not yet started.
    Nanos queuedSince = INT64_MAX;
};

/// Cuts each device's time, from the start of its first event to the end of its last, into stretches. A device
/// that the rank only touches in passing has no idle ones.
void sweepGpus(const Rank& rank, const Progress& progress, const std::function<void(const GpuStretch&)>& visit);

/// The same, cut to some times, which are sorted and apart.
void sweepGpusWithin(const Rank& rank, const std::vector<TimeRange>& times, const Progress& progress,
                     const std::function<void(const GpuStretch&)>& visit);

void accumulateExposedCommunication(const Rank& rank, const Filter& filter, const Progress& progress, Weights& weights);
void accumulateGpuIdle(const Rank& rank, const Filter& filter, const Progress& progress, Weights& weights);

} // namespace ringfire
