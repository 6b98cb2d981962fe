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
    return row.flops ? fmt::format("{:.3g} TFLOP/s", rate / 1000) : fmt::format("{:.0f} GB/s", rate);
}

/// The first size of a product's operands that keeps Tensor Cores from their aligned loads.
std::optional<std::int64_t> unalignedSizeOf(const OperatorRow& row)
{
    constexpr std::int64_t kAlignment = 8;
    try {
        const OperatorInputs inputs({row.shapes, row.types});
        for (std::size_t position = 0; row.family == OperatorFamily::MatrixProduct && position < inputs.size();
             ++position) {
            const std::vector<std::int64_t> sizes =
                inputs.isTensor(position) ? inputs.tensor(position).sizes : std::vector<std::int64_t>();
            if (sizes.size() >= 2 && sizes.back() > kAlignment && sizes.back() % kAlignment != 0)
                return sizes.back();
        }
    } catch (const Uncountable&) {
        return std::nullopt;
    }
    return std::nullopt;
}

std::string remedyForOperator(const OperatorRow& row)
{
    if (const std::optional<std::int64_t> size = unalignedSizeOf(row))
        return fmt::format(
            "{} is no multiple of 8. Pad it to a multiple of 64, so that Tensor Cores can load it aligned.", *size);
    if (row.family == OperatorFamily::Convolution)
        return "Try torch.backends.cudnn.benchmark = True and the channels_last memory format.";
    if (row.flops)
        return "Try sizes that are multiples of 64, batch small calls together, or let torch.compile tune it with "
               "mode=\"max-autotune\".";
    return "Make its inputs contiguous and of one type, or fuse it with its neighbours through torch.compile.";
}

Candidate candidateOfOperator(const AdviceContext& context, const SlowOperator& slow)
{
    const Capture& capture = context.capture;
    const OperatorRow& row = *slow.row;
    std::vector<std::uint32_t> ranks(row.calls.size());
    std::ranges::transform(row.calls, ranks.begin(), &CallTime::rank);
    std::ranges::sort(ranks);
    ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
    const Nanos time = row.time / std::ssize(ranks) / std::ssize(context.steps);

    Candidate candidate{.mostGain = static_cast<Nanos>(static_cast<double>(time) * (1 - slow.factor))};
    Cause& cause = candidate.cause;
    cause.finding.headline = fmt::format("One shape of {} runs slower than others of its kind.", row.name);
    cause.finding.detail =
        fmt::format("On {} it takes {} of {} at {}, where {} on {} reaches {}.", tensorWords(row), timeWords(time),
                    context.period(), rateWords(row), slow.best->name, tensorWords(*slow.best), rateWords(*slow.best));
    cause.finding.evidence = {.tab = Tab::Operators};
    cause.frame = row.name;
    cause.source = usersFrameAt(capture, nodeOfWork(capture, row.slowest));
    cause.remedy = remedyForOperator(row);
    cause.changes = {{WhatIf::Target::Operator,
                      patternOfOperator(row.name, row.shapes, row.types),
                      roundedFactor(slow.factor),
                      {},
                      row.name + " on " + tensorWords(row)}};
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
    for (const SlowOperator& slow : slowOperatorsOf(listing)) {
        Candidate candidate = candidateOfOperator(context, slow);
        if (detection.candidates.size() == kMostListed || !context.matters(candidate.mostGain))
            break;
        detection.candidates.push_back(std::move(candidate));
    }
    return detection;
}

} // namespace ringfire
