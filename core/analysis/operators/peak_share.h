#pragma once

#include "core/analysis/operators/call_model.h"

namespace ringfire {

/// How much of their GPUs' arithmetic some ranks used. Times are summed over the ranks.
struct PeakShare {
    Nanos gpuTime = 0; ///< without communication
    Nanos modelledTime = 0; ///< of the calls that have FLOPs or bytes
    /// For each GPU that ran counted FLOPs: the span of its work or of its rank's steps, whichever is longer.
    Nanos elapsed = 0;
    double flops = 0;
    double flopsWithoutPeak = 0;
    /// Nanoseconds that those FLOPs would take at the peak rates of their precisions. Nothing if none has a peak.
    std::optional<double> timeAtPeak;

    /// Of the GPU time without communication. Nothing if there is none.
    [[nodiscard]] std::optional<double> modelledShare() const;
    /// Over the elapsed time, idle time included. FLOPs that are not counted make this and the next lower bounds.
    /// Nothing if over a twentieth of the FLOPs have no known peak.
    [[nodiscard]] std::optional<double> shareOfPeakFlops() const;
    /// Of one GPU.
    [[nodiscard]] std::optional<double> teraflops() const;

    void add(const PeakShare& other);
};

/// Sums the calls of one rank.
class RankPeakShare {
public:
    RankPeakShare(const Rank& rank, const Filter& filter);
    void add(const ModelledCall& call, std::span<const EventPlace> work);
    [[nodiscard]] PeakShare total() const;

private:
    struct Use {
        TimeRange span{INT64_MAX, INT64_MIN};
        bool hasFlops = false;
    };

    const Rank& m_rank;
    Nanos m_stepsLength = 0;
    std::map<GpuKey, Use> m_uses;
    PeakShare m_sum;
};

/// Cheaper than an OperatorListing, which holds the same figures. Pass the capture with its declared communication.
/// Ranks whose events were dropped add nothing.
PeakShare peakShareOf(const Capture& capture, const Filter& filter, const Peaks& peaks, const Progress& progress);

} // namespace ringfire
