#pragma once

#include "core/model/collective_kind.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ringfire {

struct Capture;

/// The time of a collective, in ns.
struct Timing {
    double nanos = 0;
    /// From the fastest single call to the 95th percentile, widened to hold `nanos`.
    std::optional<std::pair<double, double>> spread;

    static Timing within(double nanos, double low, double high);
    /// The median of some calls. Nothing if there are none, or if it is zero.
    static std::optional<Timing> ofCalls(std::vector<Nanos> times);
    [[nodiscard]] double low() const { return spread ? spread->first : nanos; }
    [[nodiscard]] double high() const { return spread ? spread->second : nanos; }
};

/// One call of a traced job, on one rank.
struct TracedCall {
    Nanos duration = 0;
    std::optional<Nanos> wait; ///< for other ranks
    Nanos blocking = 0; ///< how much of it held the step up
    bool inStep = false; ///< in a trace without steps, every call is
};

struct RecordedRow {
    Bytes bytes = 0;
    std::string dtype; ///< as nccl-tests spells it; empty if unknown
    std::optional<Timing> time;
    std::optional<std::int64_t> wrong;
    std::optional<bool> graph;
    std::string reduction;
    std::size_t calls = 0; ///< that a job made, over all ranks; 0 in a benchmark
    std::vector<TracedCall> traced;
    std::vector<std::optional<double>> rankNanos; ///< each rank's own time, where a benchmark kept it
};

/// Where one rank ran. Text that is unknown is empty.
struct RecordedDevice {
    int rank = 0;
    std::string host;
    std::optional<int> gpu; ///< its number among those that the process saw
    std::string busId;
};

/// What one group of a split run measured.
struct RecordedGroup {
    std::vector<int> ranks; ///< places in RecordedRun::devices
    std::vector<RecordedRow> rows;
    std::string failure;
};

/// What was measured of one collective on one number of ranks. Text that is unknown is empty.
struct RecordedRun {
    std::string format;
    std::string file;
    std::optional<CollectiveKind> kind;
    bool kindInFile = true;
    std::vector<CollectiveKind> possibleKinds; ///< if the kind is in doubt
    std::optional<int> ranks;
    bool ranksInferred = false;
    std::string backend;
    std::string gpu;
    std::string version; ///< of NCCL or RCCL
    std::map<std::string, std::string> settings; ///< NCCL_* alone
    bool sharesGpus = false;
    bool inPlace = false; ///< it has no out-of-place figures
    std::string flaw; ///< why its times compare with nothing
    std::optional<bool> complete;
    std::string ending; ///< how, unless it ended well
    std::vector<std::string> notes;
    std::vector<RecordedRow> rows; ///< of a split run, the means over its groups
    bool failed = false; ///< it says so itself, and is not merely cut short
    std::vector<RecordedDevice> devices; ///< of all groups; none unless all are known
    std::optional<int> nodes; ///< that one communicator spans
    std::optional<int> groupCount; ///< communicators of `ranks` ranks that ran side by side
    std::optional<int> aggregation; ///< calls in one NCCL group
    std::vector<RecordedGroup> groups; ///< where each has figures of its own

    /// In GB/s.
    [[nodiscard]] std::optional<double> busBandwidth(Bytes bytes, double nanos) const;
    /// "all_reduce on 8 ranks".
    [[nodiscard]] std::string label() const;
    /// Empty if it is not set.
    [[nodiscard]] std::string setting(const std::string& name) const;
    /// What NCCL was forced to use: "Ring/LL", "Tree". Empty if the choice was its own.
    [[nodiscard]] std::string tuning() const;
    /// In natural order, and each once.
    [[nodiscard]] std::vector<std::string> hosts() const;
    [[nodiscard]] bool onCpus() const { return backend == "gloo"; }
};

/// Calls of one collective that a traced job made on one of its process groups.
struct TracedGroupCalls {
    std::vector<int> ranks; ///< global; empty if unknown
    std::string description; ///< "mesh_tp"
    bool onCpus = false;
    CollectiveKind kind = CollectiveKind::AllReduce;
    std::vector<std::pair<Bytes, std::string>> sizes; ///< each with its type, as in a RecordedRow
};

/// The steps of a traced job.
struct TracedSteps {
    std::size_t ranks = 1; ///< whose traces there are
    std::size_t count = 1; ///< over all those ranks; a rank without steps counts as one
    std::optional<Nanos> median;
};

/// The timed collectives in a file or folder of any format.
struct Recording {
    std::string name;
    std::vector<RecordedRun> runs;
    std::optional<TracedSteps> steps; ///< only of a trace
    std::vector<std::string> otherFiles; ///< beside the runs, and holding none
    std::shared_ptr<const Capture> capture; ///< of traces that were loaded for it alone
    std::vector<std::string> notes;
    std::optional<int> worldSize; ///< only of a trace
    std::vector<TracedGroupCalls> groups;
};

/// The median of some times, or the mean of the middle two. There must be one.
double medianNanos(std::vector<double> times);
/// Of some devices, in natural order and each once.
std::vector<std::string> hostsOf(const std::vector<RecordedDevice>& devices);

/// "22809" as "2.28.9".
std::string ncclVersionText(int code);
/// Reads `AllReduce`, `all_reduce_perf_mpi` and the like.
std::optional<CollectiveKind> collectiveSpelled(std::string_view spelling);
/// The name that nccl-tests has for `float32`, `commFloat16` and the like; any other in lower case.
std::string benchmarkTypeName(std::string_view spelling);
/// The way back, for people: `float32` for `float`. Any other name stays as it is.
std::string torchTypeName(std::string_view benchmarkName);
/// The bytes in one element of a type so named.
std::optional<Bytes> benchmarkTypeSize(std::string_view name);

} // namespace ringfire
