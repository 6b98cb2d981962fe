#pragma once

#include "core/model/collective_kind.h"

#include <map>
#include <string>
#include <vector>

namespace ringfire {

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
    std::vector<RecordedRow> rows;

    /// In GB/s.
    [[nodiscard]] std::optional<double> busBandwidth(Bytes bytes, double nanos) const;
    /// "all_reduce on 8 ranks".
    [[nodiscard]] std::string label() const;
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
    std::vector<std::string> notes;
    std::optional<int> worldSize; ///< only of a trace
    std::vector<TracedGroupCalls> groups;
};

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
