#include "core/analysis/advice/detectors.h"
#include "core/analysis/operators/operator_listing.h"
#include "core/analysis/operators/row_parts.h"
#include "core/analysis/operators/tensor_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// A shorter call is bound by latency, so its rate says nothing.
constexpr Nanos kShortestRatedCall = 50'000;
/// Fewer bytes can come from the GPU's cache, faster than its memory gives them.
constexpr Bytes kLeastUncachedBytes = Bytes{64} << 20;

using OperatorKind = std::pair<OperatorFamily, std::optional<Precision>>;

/// In FLOPs or else in bytes, for each nanosecond. Nothing for a row whose rate is no measure of its speed.
std::optional<double> rateOfRow(const OperatorRow& row)
{
    if (!row.family || *row.family >= OperatorFamily::Copy || row.isEstimate || row.shapes.empty()
        || row.mean() < kShortestRatedCall)
        return std::nullopt;
    if (countsFlops(*row.family))
        return row.flops ? row.allFlops.rate() : std::nullopt;
    return row.bytes >= kLeastUncachedBytes && row.transfer.empty() ? row.allBytes.rate() : std::nullopt;
}

struct SlowOperator {
    const OperatorRow* row = nullptr;
    const OperatorRow* best = nullptr;
    double factor = 1;

    [[nodiscard]] double excess() const { return static_cast<double>(row->time) * (1 - factor); }
};

/// The most time in excess first.
std::vector<SlowOperator> slowOperatorsOf(const OperatorListing& listing)
{
    std::map<OperatorKind, const OperatorRow*> best;
    double bestBandwidth = 0;
    for (const OperatorRow& row : listing.rows) {
        if (!rateOfRow(row))
            continue;
        const OperatorRow*& holder = best[{*row.family, row.precision}];
        holder = !holder || rateOfRow(row) > rateOfRow(*holder) ? &row : holder;
        bestBandwidth = std::max(bestBandwidth, row.allBytes.rate().value_or(0));
    }
    std::vector<SlowOperator> slow;
    for (const OperatorRow& row : listing.rows) {
        const std::optional<double> rate = rateOfRow(row);
        if (!rate)
            continue;
        const OperatorRow* model = best[{*row.family, row.precision}];
        // A thin product cannot reach the FLOP/s of a square one, since moving its operands takes longer.
        const double byBytes = bestBandwidth > 0 ? row.allBytes.rate().value_or(0) / bestBandwidth : 0;
        const double factor = std::max(*rate / rateOfRow(*model).value_or(*rate), byBytes);
        // Rates differ this much from one good shape to another.
        constexpr double kUsualSpread = 0.7;
        if (factor < kUsualSpread)
            slow.push_back({&row, model, factor});
    }
    std::ranges::stable_sort(slow, std::greater(), &SlowOperator::excess);
    return slow;
}

std::string tensorWords(const OperatorRow& row)
{
    constexpr std::size_t kLeadingTensors = 3;
    return describeTensors(row.shapes, row.types, kLeadingTensors);
}

std::string rateWords(const OperatorRow& row)
{
    const double rate = rateOfRow(row).value_or(0);
    return countsFlops(*row.family) ? fmt::format("{:.3g} TFLOP/s", rate / 1000) : fmt::format("{:.0f} GB/s", rate);
}

/// The sizes of each matrix among the operands of a product. Empty for any other row.
std::vector<std::vector<std::int64_t>> matricesOf(const OperatorRow& row)
{
    if (row.family != OperatorFamily::MatrixProduct)
        return {};
    std::vector<std::vector<std::int64_t>> matrices;
    try {
        const OperatorInputs inputs({row.shapes, row.types});
        for (std::size_t position = 0; position < inputs.size(); ++position) {
            if (inputs.isTensor(position) && inputs.tensor(position).sizes.size() >= 2)
                matrices.push_back(inputs.tensor(position).sizes);
        }
    } catch (const Uncountable&) {
        return {};
    }
    return matrices;
}

/// The first size of a product's operands that keeps Tensor Cores from their aligned loads.
std::optional<std::int64_t> unalignedSizeOf(const OperatorRow& row)
{
    constexpr std::int64_t kAlignment = 8;
    for (const std::vector<std::int64_t>& sizes : matricesOf(row)) {
        if (sizes.back() > kAlignment && sizes.back() % kAlignment != 0)
            return sizes.back();
    }
    return std::nullopt;
}

bool hasMatrixOfSize(const OperatorRow& row, std::int64_t size)
{
    return std::ranges::any_of(matricesOf(row), [&](const std::vector<std::int64_t>& sizes) {
        return sizes.back() == size || sizes[sizes.size() - 2] == size;
    });
}

/// The slow operators that one remedy mends, the most time in excess first.
struct SlowGroup {
    std::vector<SlowOperator> members;
    std::optional<std::int64_t> unalignedSize;
    double excess = 0;
};

/// An unaligned size slows a layer's forward product and both backward ones, of which one has it transposed.
std::vector<SlowGroup> groupedByRemedy(const std::vector<SlowOperator>& operators)
{
    std::vector<SlowGroup> groups;
    for (const SlowOperator& slow : operators) {
        const std::optional<std::int64_t> size = unalignedSizeOf(*slow.row);
        if (size && std::ranges::count(groups, size, &SlowGroup::unalignedSize) == 0)
            groups.push_back({.unalignedSize = size});
    }
    const std::ptrdiff_t sizes = std::ssize(groups);
    for (const SlowOperator& slow : operators) {
        const auto sharing = std::find_if(groups.begin(), groups.begin() + sizes, [&](const SlowGroup& group) {
            return hasMatrixOfSize(*slow.row, *group.unalignedSize);
        });
        SlowGroup& group = sharing == groups.begin() + sizes ? groups.emplace_back() : *sharing;
        group.members.push_back(slow);
        group.excess += slow.excess();
    }
    std::erase_if(groups, [](const SlowGroup& group) { return group.members.empty(); });
    std::ranges::stable_sort(groups, std::greater(), &SlowGroup::excess);
    return groups;
}

std::string remedyForOperators(const SlowGroup& group)
{
    const OperatorRow& row = *group.members.front().row;
    if (group.unalignedSize) {
        return fmt::format(
            "{} is not a multiple of 8. Pad it to a multiple of 64, so that Tensor Cores can load it aligned.",
            *group.unalignedSize);
    }
    if (row.family == OperatorFamily::Convolution)
        return "Try torch.backends.cudnn.benchmark = True and the channels_last memory format.";
    if (countsFlops(*row.family))
        return "Try sizes that are multiples of 64, batch small calls together, or let torch.compile tune it with "
               "mode=\"max-autotune\".";
    return "Make its inputs contiguous and of one type, or fuse it with its neighbours through torch.compile.";
}

Candidate candidateOfOperators(const AdviceContext& context, const SlowGroup& group)
{
    const Capture& capture = context.capture;
    std::vector<std::uint32_t> ranks;
    for (const SlowOperator& slow : group.members)
        std::ranges::transform(slow.row->calls, std::back_inserter(ranks), &CallTime::rank);
    std::ranges::sort(ranks);
    ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
    const auto perStep = [&](Nanos time) { return time / std::ssize(ranks) / std::ssize(context.steps); };
    const SlowOperator& worst = group.members.front();
    const OperatorRow& row = *worst.row;

    Candidate candidate{.mostGain = perStep(static_cast<Nanos>(group.excess))};
    Cause& cause = candidate.cause;
    const bool isAlone = group.members.size() == 1;
    cause.finding.headline = isAlone ? fmt::format("One shape of {} runs slower than others of its kind.", row.name)
                                     : fmt::format("{} matrix products with the size {} run slower than others.",
                                                   group.members.size(), *group.unalignedSize);
    cause.finding.detail =
        fmt::format("On {} {} takes {} of {} at {}, where {} on {} reaches {}.", tensorWords(row),
                    isAlone ? "it" : row.name, formatTime(perStep(row.time)), context.period(), rateWords(row),
                    worst.best->name, tensorWords(*worst.best), rateWords(*worst.best));
    cause.finding.evidence = {.tab = Tab::Operators};
    cause.frame = row.name;
    cause.remedy = remedyForOperators(group);
    for (const SlowOperator& slow : group.members) {
        // A backward product has no frame of the user's.
        if (!cause.source)
            cause.source = usersFrameAt(capture, nodeOfWork(capture, slow.row->slowest));
        cause.changes.push_back({WhatIf::Target::Operator,
                                 patternOfOperator(slow.row->name, slow.row->shapes, slow.row->types),
                                 roundedFactor(slow.factor),
                                 {},
                                 slow.row->name + " on " + tensorWords(*slow.row)});
    }
    setRanksOf(cause, capture, ranks);
    return candidate;
}

} // namespace

Detection detectSlowOperators(const AdviceContext& context)
{
    if (context.gpuRanks().empty())
        return {.whyNotChecked = std::string(kNeedsGpuWork)};
    const OperatorListing listing(context.path.graph().capture, {}, OperatorGrouping::Operator, {}, context.progress);
    if (!listing.hasShapes)
        return {.whyNotChecked = "profile with record_shapes=True."};
    constexpr std::size_t kMostListed = 3;
    Detection detection;
    for (const SlowGroup& group : groupedByRemedy(slowOperatorsOf(listing))) {
        Candidate candidate = candidateOfOperators(context, group);
        if (detection.candidates.size() == kMostListed || !context.matters(candidate.mostGain))
            break;
        detection.candidates.push_back(std::move(candidate));
    }
    return detection;
}

} // namespace ringfire
