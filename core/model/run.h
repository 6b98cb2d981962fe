#pragma once

#include "core/model/plan.h"

#include <map>

namespace ringfire {

/// The traced collectives of one communicator on one rank, replay after replay.
struct CollectiveRecords {
    static constexpr Nanos kLost = -1;

    int rank = 0;
    int communicator = 0;
    Nanos base = 0; ///< since the Unix epoch, by the rank's own host
    /// From `base`. Both are kLost where a stamp was.
    std::vector<Nanos> starts;
    std::vector<Nanos> ends;

    bool operator==(const CollectiveRecords&) const = default;
};

struct Spread {
    Nanos least = 0;
    Nanos median = 0;
    Nanos p95 = 0;
    Nanos most = 0;

    bool operator==(const Spread&) const = default;
};

/// By nearest rank. Unknown for no times.
std::optional<Spread> spreadOf(std::vector<Nanos> times);

/// One collective in one placement.
struct Measurement {
    /// As in nccl-tests: the host's clock over all calls, divided by their number, and the mean over ranks, or what
    /// Plan::average asks for. Of a row with groups, the mean over those that did not fail. 0 if all failed.
    double nanos = 0;
    std::optional<std::int64_t> wrong; ///< elements, over all ranks; unknown where nothing can be checked
    std::optional<Spread> traced; ///< of single collectives, over all ranks
    std::int64_t lost = 0; ///< collectives that lack a stamp
    std::int64_t clamped = 0; ///< collectives whose end was stamped before their start
    std::vector<CollectiveRecords> records; ///< of a few ranks, if there are many
    /// By global rank, each one's own time, and the median of its traced calls. They are unknown for a rank that took
    /// no part, and the mean for one that was in several rounds. Runs from before they were kept have none.
    std::vector<std::optional<double>> rankNanos;
    std::vector<std::optional<double>> rankMedians;

    bool operator==(const Measurement&) const = default;
};

/// What one group measured of one row.
struct GroupResult {
    std::vector<int> ranks; ///< global, and so places in Run::devices
    int round = 0; ///< the groups of one round ran at once
    std::optional<double> nanos; ///< out of place; unknown if it failed
    std::optional<double> inPlaceNanos;
    std::optional<std::int64_t> wrong; ///< elements, over both placements
    std::string failure; ///< why it has no time

    bool operator==(const GroupResult&) const = default;
};

/// What NCCL was forced to use, as NCCL_ALGO and NCCL_PROTO spell it. What is empty was left to NCCL.
struct Tuning {
    std::string algorithm;
    std::string protocol;

    [[nodiscard]] bool isForced() const { return !algorithm.empty() || !protocol.empty(); }
    /// "Ring/LL128", "Tree", or "NCCL's choice".
    [[nodiscard]] std::string describe() const;
    auto operator<=>(const Tuning&) const = default;
};

/// A row that NCCL would not run as it was forced to.
struct RefusedRow {
    CollectiveKind kind = CollectiveKind::AllReduce;
    DataType type = DataType::Float;
    Bytes bytes = 0;
    std::optional<int> groupSize;
    Tuning tuning;
    std::string reason;

    bool operator==(const RefusedRow&) const = default;
};

struct RunRow {
    CollectiveKind kind = CollectiveKind::AllReduce;
    DataType type = DataType::Float;
    Bytes bytes = 0;
    std::size_t count = 0;
    bool captured = false; ///< in a CUDA graph, rather than launched eagerly
    int perReplay = 1;
    int replays = 1;
    Measurement outOfPlace;
    std::optional<Measurement> inPlace; ///< a barrier has no placement
    Reduction reduction = Reduction::Sum;
    int root = 0;
    Tuning tuning;
    std::string grouping; ///< the name of the plan's, if the item had one
    /// The ranks in each of `groups`. A split into groups of several sizes gives a row for each size.
    std::optional<int> groupSize;
    std::vector<GroupResult> groups; ///< none if all ranks ran as one. While a run goes on, those of the rounds so far

    /// In GB/s. `ranks` is the run's, for which `groupSize` stands in.
    [[nodiscard]] std::optional<double> busBandwidth(double nanos, int ranks) const;
    /// "all_reduce of 4.00 MiB (float)", with whatever else is not the default: "(float, max, Ring/LL, groups of 8)".
    [[nodiscard]] std::string describe() const;
    bool operator==(const RunRow&) const = default;
};

/// What tracing costs a graph of `perGraph` collectives. Times are for one replay.
struct OverheadRow {
    int perGraph = 0;
    Bytes bytes = 0;
    int replays = 0;
    /// A time for each of several batches, run turn about.
    std::vector<double> untracedNanos;
    std::vector<double> tracedNanos;
    std::int64_t lost = 0;

    struct Cost {
        double untracedNanos, addedNanos, percent; ///< medians
        double leastPercent, mostPercent;
    };
    [[nodiscard]] Cost cost() const;
    bool operator==(const OverheadRow&) const = default;
};

/// Where one rank ran. Text that is unknown is empty.
struct RunDevice {
    int rank = 0;
    std::string host; ///< under Slurm, the node's name
    std::string system;
    std::string name;
    std::string busId;
    std::string link; ///< "NVLink x18, PCIe 5.0 x16"
    std::optional<Nanos> timerStep;
    std::optional<int> gpu; ///< its number among those that the rank sees

    bool operator==(const RunDevice&) const = default;
};

enum class Outcome : std::uint8_t { Unfinished, Done, Wrong, Stopped, Failed };
constexpr std::array<std::string_view, 5> kOutcomeNames{"unfinished", "done", "wrong", "stopped", "failed"};

/// The results of a benchmark, whole or so far.
struct Run {
    Plan plan; ///< with its defaults filled in
    std::string started; ///< ISO 8601, in UTC
    std::string backend;
    std::size_t plannedRows = 0;
    std::vector<RunDevice> devices;
    std::map<std::string, std::string> versions;
    std::map<std::string, std::string> settings; ///< NCCL_*, and a few others that bear on communication
    std::vector<std::string> notes;
    std::vector<RunRow> rows;
    std::vector<OverheadRow> overhead;
    Outcome outcome = Outcome::Unfinished;
    std::string ending; ///< why, unless it is done
    std::vector<RefusedRow> refused; ///< these count towards `plannedRows`

    [[nodiscard]] int ranks() const { return plan.ranks.value_or(1); }
    /// Those that called one collective of the row together.
    [[nodiscard]] int ranksOf(const RunRow& row) const { return row.groupSize.value_or(ranks()); }
    bool operator==(const Run&) const = default;
};

} // namespace ringfire
