#pragma once

#include "core/model/collective_kind.h"
#include "core/model/data_type.h"

#include <string>
#include <vector>

namespace ringfire {

enum class DeviceKind : std::uint8_t { Auto, Cuda, Cpu };
constexpr std::array<std::string_view, 3> kDeviceNames{"auto", "cuda", "cpu"};

enum class Reduction : std::uint8_t { Sum, Prod, Max, Min, Avg };
constexpr std::array<std::string_view, 5> kReductionNames{"sum", "prod", "max", "min", "avg"};

/// How the ranks are parted into groups, each with a communicator of its own.
enum class Split : std::uint8_t {
    None,
    Node, ///< the ranks of each host
    Rail, ///< the first rank of every host, the second of every host, and so on
    Pairs, ///< all ranks of each two hosts, in rounds. On a single host, each two ranks
    Formula, ///< by Plan::splitFormula
};
constexpr std::array<std::string_view, 5> kSplitNames{"none", "node", "rail", "pairs", "formula"};

/// Where buffers on a GPU come from: ncclMemAlloc, cudaMalloc, or the first if NCCL has it.
enum class Allocator : std::uint8_t { Auto, Nccl, Cuda };
constexpr std::array<std::string_view, 3> kAllocatorNames{"auto", "nccl", "cuda"};

/// In the order of nccl-tests' -R.
enum class Registration : std::uint8_t { None, Local, Symmetric };
constexpr std::array<std::string_view, 3> kRegistrationNames{"none", "local", "symmetric"};

/// Which of its ranks' times is that of a group, in the order of nccl-tests' -a.
enum class Average : std::uint8_t { FirstRank, Mean, Least, Most };
constexpr std::array<std::string_view, 4> kAverageNames{"first", "mean", "min", "max"};

bool isReducing(CollectiveKind kind);
bool isRooted(CollectiveKind kind);

/// Groups of one size that run at once, such as a job's tensor-parallel groups. No rank is in two of them.
struct Grouping {
    std::string name;
    std::vector<std::vector<int>> groups; ///< global ranks

    bool operator==(const Grouping&) const = default;
};

struct PlanItem {
    CollectiveKind kind = CollectiveKind::AllReduce;
    Bytes bytes = 0; ///< as asked for; a run rounds it down as nccl-tests does
    DataType type = DataType::Float;
    Reduction reduction = Reduction::Sum;
    int root = 0; ///< within its group
    std::string grouping; ///< the name of one of the plan's; empty for all ranks, or for the groups of the split

    /// The count that the collective is called with.
    [[nodiscard]] std::size_t countFor(int ranks) const;
    bool operator==(const PlanItem&) const = default;
};

/// What a benchmark is to measure, and how.
struct Plan {
    DeviceKind device = DeviceKind::Auto;
    std::optional<int> ranks; ///< by default one for each GPU, or two on CPUs
    std::vector<PlanItem> items;
    int iterations = 20;
    int warmup = 5;
    /// Launches of each graph; 0 for no graphs. By default 10 on GPUs and 0 on CPUs.
    std::optional<int> replays;
    std::optional<int> perGraph; ///< by default the iterations
    int concurrent = 1;
    double timeoutSeconds = 60;
    /// Measures the tracer instead of the items.
    bool overhead = false;
    /// Puts every stamp on the collectives' own stream.
    bool stampsInLine = false;
    /// Lets ranks share GPUs, which proves results right but gives no useful times.
    bool shareGpus = false;

    Split split = Split::None;
    std::string splitFormula; ///< as in NCCL_TESTS_SPLIT: "MOD 8"
    std::vector<Grouping> groupings;
    /// Every item is measured with each combination, spelled as in NCCL_ALGO and NCCL_PROTO, and with NCCL's own
    /// choice.
    std::vector<std::string> algorithms;
    std::vector<std::string> protocols;
    int aggregation = 1; ///< calls in one NCCL group, nccl-tests' "agg iters". Times are those of one call
    Allocator allocator = Allocator::Auto; ///< Auto in a run means CPUs, or cudaMalloc if the backend is NCCL
    Registration registration = Registration::None;
    Average average = Average::Mean;
    int checks = 1; ///< of each row's results
    int cycles = 1; ///< times through the whole plan; 0 for until it is stopped
    /// About how long a row may take, which lowers its replays. By default 1, unless `replays` is given. 0 for no
    /// limit.
    std::optional<double> rowSeconds;
    std::optional<double> leastBandwidth; ///< in GB/s, as NCCL_TESTS_MIN_BW

    /// Null if the item names none.
    [[nodiscard]] const Grouping* groupingOf(const PlanItem& item) const;
    /// Throws an Error for a value that is out of range.
    void check() const;
    bool operator==(const Plan&) const = default;
};

struct Sweep {
    std::vector<CollectiveKind> kinds{CollectiveKind::AllReduce};
    std::vector<DataType> types{DataType::Float};
    Bytes first = Bytes{1} << 10;
    Bytes last = Bytes{32} << 20;
    int factor = 2;
    Bytes step = 0; ///< if above 0, it is added to each size instead
    std::vector<Reduction> reductions{Reduction::Sum};
    std::vector<int> roots{0};

    /// A barrier has no size or type, and comes once.
    [[nodiscard]] std::vector<PlanItem> items() const;
};

/// "512", "8K", "1.5M", "2G". The suffixes are powers of 1024.
std::optional<Bytes> parseSize(std::string_view text);
/// The shortest exact form that parseSize() reads.
std::string sizeText(Bytes bytes);

} // namespace ringfire
