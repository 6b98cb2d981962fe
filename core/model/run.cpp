#include "core/model/run.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

std::optional<Spread> spreadOf(std::vector<Nanos> times)
{
    if (times.empty())
        return std::nullopt;
    std::ranges::sort(times);
    const auto percentile = [&](std::size_t percent) { return times[(times.size() * percent + 99) / 100 - 1]; };
    return Spread{times.front(), percentile(50), percentile(95), times.back()};
}

std::optional<double> RunRow::busBandwidth(double nanos, int ranks) const
{
    const auto bandwidth = algorithmBandwidth(bytes, nanos);
    return bandwidth ? std::optional(*bandwidth * busFactor(kind, groupSize.value_or(ranks))) : std::nullopt;
}

std::string RunRow::describe() const
{
    std::vector<std::string> details;
    if (kind != CollectiveKind::Barrier)
        details.emplace_back(dataTypeName(type));
    if (reduction != Reduction::Sum)
        details.emplace_back(kReductionNames[static_cast<std::size_t>(reduction)]);
    if (root != 0)
        details.push_back(fmt::format("root {}", root));
    if (tuning.isForced())
        details.push_back(tuning.describe());
    if (groupSize)
        details.push_back(fmt::format("groups of {}", *groupSize));
    const std::string size = kind == CollectiveKind::Barrier ? "" : " of " + formatWeight(bytes, Unit::Size);
    return fmt::format("{}{}{}", collectiveName(kind), size, details.empty() ? "" : " (" + join(details, ", ") + ")");
}

std::string Tuning::describe() const
{
    if (!isForced())
        return "NCCL's choice";
    return algorithm + (algorithm.empty() || protocol.empty() ? "" : "/") + protocol;
}

OverheadRow::Cost OverheadRow::cost() const
{
    std::vector<double> untraced = untracedNanos;
    std::vector<double> added;
    std::vector<double> percents;
    for (std::size_t i = 0; i < untraced.size(); ++i) {
        added.push_back(tracedNanos.at(i) - untraced[i]);
        percents.push_back(100 * added.back() / untraced[i]);
    }
    for (std::vector<double>* values : {&untraced, &added, &percents})
        std::ranges::sort(*values);
    const std::size_t middle = untraced.size() / 2;
    return {untraced.at(middle), added[middle], percents[middle], percents.front(), percents.back()};
}

} // namespace ringfire
