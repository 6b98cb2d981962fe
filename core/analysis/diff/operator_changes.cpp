#include "core/analysis/diff/operator_changes.h"

#include "core/analysis/operators/operator_listing.h"
#include "core/analysis/operators/tensor_text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace ringfire {
namespace {

struct OperatorSums {
    double dividedCalls = 0, dividedTime = 0;
    std::int64_t calls = 0;
    Nanos time = 0;

    void add(const OperatorRow& row, const std::vector<std::size_t>& divisors)
    {
        for (const CallTime& call : row.calls) {
            const auto divisor = static_cast<double>(std::max<std::size_t>(1, divisors[call.rank]));
            dividedCalls += 1 / divisor;
            dividedTime += static_cast<double>(call.time) / divisor;
        }
        calls += std::ssize(row.calls);
        time += row.time;
    }
    /// Three thirds of a call are to equal one.
    [[nodiscard]] double roundedCalls() const { return std::round(dividedCalls * 1e4) / 1e4; }
    [[nodiscard]] std::optional<Nanos> mean() const
    {
        return calls > 0 ? std::optional((time + calls / 2) / calls) : std::nullopt;
    }
};

} // namespace

std::vector<OperatorChange> diffOperators(const Sides<OperatorSide>& sides, const Progress& progress)
{
    const auto list = [&](const OperatorSide& side) {
        return OperatorListing(side.capture, side.filter, OperatorGrouping::Operator, Peaks(), progress);
    };
    const OperatorListing base = list(sides.base);
    const OperatorListing candidate = list(sides.candidate);
    // Versions of PyTorch differ in an operator's other arguments, so only its tensors count.
    const auto keyOf = [byShape = base.hasShapes && candidate.hasShapes](const OperatorRow& row) {
        return std::pair(row.name, byShape ? describeTensors(row.shapes, row.types) : "");
    };
    std::map<std::pair<std::string, std::string>, Sides<OperatorSums>> sums;
    for (const OperatorRow& row : base.rows)
        sums[keyOf(row)].base.add(row, sides.base.divisors);
    for (const OperatorRow& row : candidate.rows)
        sums[keyOf(row)].candidate.add(row, sides.candidate.divisors);

    std::vector<OperatorChange> changes;
    changes.reserve(sums.size());
    for (const auto& [key, sum] : sums) {
        changes.push_back({key.first,
                           key.second,
                           {sum.base.roundedCalls(), sum.candidate.roundedCalls()},
                           {std::llround(sum.base.dividedTime), std::llround(sum.candidate.dividedTime)},
                           {sum.base.mean(), sum.candidate.mean()}});
    }
    std::erase_if(changes, [](const OperatorChange& change) {
        return differenceOf(change.time) == 0 && change.calls.base == change.calls.candidate;
    });
    std::ranges::stable_sort(changes, std::greater(), [](const OperatorChange& change) {
        return std::pair(std::abs(differenceOf(change.time)), change.time.candidate);
    });
    return changes;
}

} // namespace ringfire
