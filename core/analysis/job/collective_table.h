#pragma once

#include "core/analysis/job/job_analysis.h"

namespace ringfire {

/// The calls that are alike in operator, group, dtype, size and backend. Text that is unknown is empty.
struct CollectiveRow {
    std::string_view op, recordedName, dtype, backend, device;
    std::optional<CollectiveKind> kind;
    const ProcessGroup* group = nullptr;
    std::optional<int> groupSize;
    bool groupInferred = false;
    std::optional<Bytes> bytes; ///< of one call
    bool bytesInferred = false;
    std::optional<float> imbalance; ///< the worst among its all-to-alls

    std::vector<CallId> calls;
    CallId longest;
    bool fromDump = false;
    bool formatLacksSizes = false;
    // Sums over the calls that have the figure.
    std::optional<std::int64_t> elementsIn, elementsOut;
    std::optional<Nanos> time, transfer, wait, exposed;
    std::optional<TimeSpread> duration;
    std::optional<Nanos> medianTransfer, medianLaunchDelay;
    /// In GB/s, from the median transfer or, where that is unknown, the median duration.
    std::optional<double> algorithmBandwidth, busBandwidth;
    /// The calls that `time` covers, and those that `transfer` and `wait` do.
    std::size_t timedCalls = 0, splitCalls = 0;
};

/// A sum stays unknown until one of its terms is known.
inline void addKnown(std::optional<std::int64_t>& sum, std::optional<std::int64_t> value)
{
    if (value)
        sum = sum.value_or(0) + *value;
}

/// Whether a call is of a filter's rank and step, and runs for some of its times. It then counts whole.
bool passes(const Capture& capture, CallId id, const Filter& filter);
/// The calls that pass.
std::vector<CallId> callsOf(const Capture& capture, const Filter& filter);

/// Whether each process group has rows of its own, or those of one axis of the mesh share them. The group of such a
/// row is that of its first call.
enum class GroupsBy : std::uint8_t { Name, MeshAxis };

/// The rows point into the job's capture. The most time comes first.
std::vector<CollectiveRow> tabulate(const JobAnalysis& job, const std::vector<CallId>& calls, const Progress& progress,
                                    GroupsBy groups = GroupsBy::Name);

/// What the trace leaves unknown in these rows, and how to record it.
std::vector<std::string> adviceOnCollectives(const std::vector<CollectiveRow>& rows);

} // namespace ringfire
