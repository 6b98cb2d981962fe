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
    /// As in nccl-tests: the host's clock over all calls, divided by their number, and the mean over ranks.
    double nanos = 0;
    std::optional<std::int64_t> wrong; ///< elements, over all ranks; unknown where nothing can be checked
    std::optional<Spread> traced; ///< of single collectives, over all ranks
    std::int64_t lost = 0; ///< collectives that lack a stamp
    std::int64_t clamped = 0; ///< collectives whose end was stamped before their start
    std::vector<CollectiveRecords> records;

    bool operator==(const Measurement&) const = default;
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

    /// In GB/s.
    [[nodiscard]] std::optional<double> busBandwidth(double nanos, int ranks) const;
    /// "all_reduce of 4.00 MiB (float)".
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
    std::string host;
    std::string system;
    std::string name;
    std::string busId;
    std::string link; ///< "NVLink x18, PCIe 5.0 x16"
    std::optional<Nanos> timerStep;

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
    std::map<std::string, std::string> settings; ///< NCCL_* alone
    std::vector<std::string> notes;
    std::vector<RunRow> rows;
    std::vector<OverheadRow> overhead;
    Outcome outcome = Outcome::Unfinished;
    std::string ending; ///< why, unless it is done

    [[nodiscard]] int ranks() const { return plan.ranks.value_or(1); }
    bool operator==(const Run&) const = default;
};

} // namespace ringfire
