#include "core/model/run.h"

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
    return bandwidth ? std::optional(*bandwidth * busFactor(kind, ranks)) : std::nullopt;
}

std::string RunRow::describe() const
{
    if (kind == CollectiveKind::Barrier)
        return "barrier";
    return fmt::format("{} of {} ({})", collectiveName(kind), formatWeight(bytes, Unit::Size), dataTypeName(type));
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
