#pragma once

#include "core/model/collective_kind.h"
#include "core/model/data_type.h"

#include <string>
#include <vector>

namespace ringfire {

enum class DeviceKind : std::uint8_t { Auto, Cuda, Cpu };
constexpr std::array<std::string_view, 3> kDeviceNames{"auto", "cuda", "cpu"};

struct PlanItem {
    CollectiveKind kind = CollectiveKind::AllReduce;
    Bytes bytes = 0; ///< as asked for; a run rounds it down as nccl-tests does
    DataType type = DataType::Float;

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

    /// A barrier has no size or type, and comes once.
    [[nodiscard]] std::vector<PlanItem> items() const;
};

/// "512", "8K", "1.5M", "2G". The suffixes are powers of 1024.
std::optional<Bytes> parseSize(std::string_view text);
/// The shortest exact form that parseSize() reads.
std::string sizeText(Bytes bytes);

} // namespace ringfire
