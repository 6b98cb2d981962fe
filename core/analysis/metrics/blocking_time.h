#pragma once

#include "core/analysis/metrics/gpu_sweep.h"

namespace ringfire {

/// When a thread that launches work was blocked on the GPU, and so could launch nothing.
std::vector<TimeRange> synchronisingTimes(const Capture& capture, const Rank& rank, const Progress& progress);
/// How much of a stretch of exposed communication kept launched work or a synchronising thread waiting.
Nanos blockingTime(const GpuStretch& stretch, const std::vector<TimeRange>& synchronising);

/// The calls whose work each communication kernel of a rank is.
class KernelOwners {
public:
    explicit KernelOwners(const std::vector<Collective>& calls);

    /// Shares some time evenly among the calls of a stretch's kernel.
    void charge(const GpuStretch& stretch, Nanos time, std::vector<Nanos>& byCall) const;

private:
    using Owner = std::pair<EventPlace, std::size_t>;
    std::vector<Owner> m_owners; ///< sorted
};

/// Sets the time of each call that Gloo ran to that in which no other thread ran an ATen operator. An instant goes to
/// one call only.
void addBlockingOnCpus(const Capture& capture, const Rank& rank, const Progress& progress, std::vector<Nanos>& times);
/// The moments at which a thread's events start and end, sorted.
std::vector<Nanos> startsAndEndsOf(const Track& thread, const Progress& progress);
/// The part of `run` after the last of some sorted moments that lies within it.
Nanos quietEndOf(TimeRange run, const std::vector<Nanos>& moments);

/// How long each of a rank's collectives held its step up.
std::vector<Nanos> blockingByCall(const Capture& capture, const Rank& rank, const Progress& progress);

} // namespace ringfire
