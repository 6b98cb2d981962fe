#include "core/model/plan.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

constexpr Bytes kLargestCollective = Bytes{1} << 40;
constexpr std::size_t kMostPlanItems = 10'000;

void checkRange(std::string_view name, double value, double least, double most)
{
    if (!(value >= least) || value > most)
        throw Error(fmt::format("{} is {}, and must be from {} to {}", name, value, least, most));
}

} // namespace

std::size_t PlanItem::countFor(int ranks) const
{
    constexpr std::size_t kChunkAlignment = 16;
    const std::size_t elements =
        kind == CollectiveKind::Barrier ? 0 : static_cast<std::size_t>(bytes) / elementSize(type);
    if (!hasChunkPerRank(kind))
        return elements;
    const std::size_t chunk = elements / static_cast<std::size_t>(ranks);
    return chunk - chunk % (kChunkAlignment / elementSize(type));
}

void Plan::check() const
{
    checkRange("the number of ranks", ranks.value_or(1), 1, 65'536);
    checkRange("the number of iterations", iterations, 1, 100'000);
    checkRange("the number of warm-up iterations", warmup, 0, 100'000);
    checkRange("the number of replays", replays.value_or(0), 0, 100'000);
    checkRange("the number of collectives in a graph", perGraph.value_or(1), 1, 100'000);
    checkRange("replays times collectives in a graph",
               static_cast<double>(replays.value_or(10)) * perGraph.value_or(iterations), 0, 1'000'000);
    checkRange("the number of concurrent communicators", concurrent, 1, 8);
    checkRange("the timeout in seconds", timeoutSeconds, 0.1, 86'400);
    checkRange("the number of collectives to measure", static_cast<double>(items.size()), overhead ? 0 : 1,
               kMostPlanItems);
    for (const PlanItem& item : items)
        checkRange("a size in bytes", static_cast<double>(item.bytes), 0, kLargestCollective);
}

std::vector<PlanItem> Sweep::items() const
{
    if (first < 1 || last < first)
        throw Error(fmt::format("the sizes run from {} to {}. The first must be at least 1, and no more than the last",
                                sizeText(first), sizeText(last)));
    checkRange("the factor between sizes", factor, 2, 1 << 20);
    std::vector<PlanItem> all;
    for (const CollectiveKind kind : kinds) {
        if (kind == CollectiveKind::Barrier) {
            all.push_back({kind});
            continue;
        }
        for (const DataType type : types) {
            for (Bytes bytes = first; bytes <= last; bytes *= factor)
                all.push_back({kind, bytes, type});
        }
    }
    return all;
}

std::optional<Bytes> parseSize(std::string_view text)
{
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const std::string suffix = lowerCase(trimmed({end, text.data() + text.size()}));
    const std::size_t power = suffix.empty() ? 0 : std::string_view("bkmgt").find(suffix[0]);
    const std::string rest = suffix.empty() ? "" : suffix.substr(1);
    if (error != std::errc() || power == std::string_view::npos || (!rest.empty() && rest != "b" && rest != "ib"))
        return std::nullopt;
    number *= static_cast<double>(Bytes{1} << (10 * power));
    return number >= 0 && number <= kLargestCollective ? std::optional(static_cast<Bytes>(number)) : std::nullopt;
}

std::string sizeText(Bytes bytes)
{
    std::size_t power = 0;
    for (; power < 4 && bytes != 0 && bytes % 1024 == 0; ++power)
        bytes /= 1024;
    return fmt::format("{}{}", bytes, std::array{"", "K", "M", "G", "T"}[power]);
}

} // namespace ringfire
