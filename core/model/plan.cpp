#include "core/model/plan.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

constexpr Bytes kLargestCollective = Bytes{1} << 40;
constexpr std::size_t kMostPlanItems = 10'000;

void checkRange(std::string_view name, double value, double least, double most)
{
    if (!(value >= least) || value > most)
        throw Error(fmt::format("{} is {}, and must be from {} to {}", name, value, least, most));
}

void checkGrouping(const Grouping& grouping, std::optional<int> ranks)
{
    const auto refuse = [&](std::string_view fault) {
        throw Error(fmt::format("the grouping \"{}\" {}", printable(grouping.name), fault));
    };
    if (grouping.name.empty() || grouping.groups.empty() || grouping.groups[0].empty())
        refuse("needs a name, and a group with a rank in it");
    if (!ranks)
        refuse("needs the plan to give its number of ranks");
    std::set<int> seen;
    for (const std::vector<int>& group : grouping.groups) {
        if (group.size() != grouping.groups[0].size())
            refuse("has groups of several sizes. Give each size a grouping of its own");
        for (const int rank : group) {
            if (rank < 0 || rank >= *ranks)
                refuse(fmt::format("has rank {}, and the plan has {} ranks", rank, *ranks));
            if (!seen.insert(rank).second)
                refuse(fmt::format("has rank {} twice", rank));
        }
    }
}

} // namespace

bool isReducing(CollectiveKind kind)
{
    using enum CollectiveKind;
    return kind == AllReduce || kind == Reduce || kind == ReduceScatter;
}

bool isRooted(CollectiveKind kind)
{
    using enum CollectiveKind;
    return kind == Broadcast || kind == Reduce || kind == Gather || kind == Scatter;
}

const Grouping* Plan::groupingOf(const PlanItem& item) const
{
    const auto found = std::ranges::find(groupings, item.grouping, &Grouping::name);
    return item.grouping.empty() || found == groupings.end() ? nullptr : &*found;
}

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
    checkRange("the number of aggregated calls", aggregation, 1, 1000);
    checkRange("the number of checks", checks, 0, 100'000);
    checkRange("the number of cycles", cycles, 0, 100'000);
    checkRange("the time for a row in seconds", rowSeconds.value_or(0), 0, 86'400);
    checkRange("the least bandwidth in GB/s", leastBandwidth.value_or(0), 0, 1e6);
    checkRange("the number of algorithms and protocols", static_cast<double>(algorithms.size() + protocols.size()), 0,
               32);
    checkRange("the number of groupings", static_cast<double>(groupings.size()), 0, 1000);
    if ((split == Split::Formula) == splitFormula.empty())
        throw Error(R"(the split "formula" and split_formula need each other)");
    if (split != Split::None && !groupings.empty())
        throw Error("a plan with groups of its own cannot be split");
    for (const Grouping& grouping : groupings) {
        checkGrouping(grouping, ranks);
        if (std::ranges::count(groupings, grouping.name, &Grouping::name) > 1)
            throw Error(fmt::format("two groupings are named \"{}\"", printable(grouping.name)));
    }
    for (const PlanItem& item : items) {
        checkRange("a size in bytes", static_cast<double>(item.bytes), 0, kLargestCollective);
        checkRange("a root", item.root, 0, 65'535);
        if (!item.grouping.empty() && !groupingOf(item))
            throw Error(fmt::format("no grouping is named \"{}\"", printable(item.grouping)));
    }
}

std::vector<PlanItem> Sweep::items() const
{
    if (first < 1 || last < first)
        throw Error(fmt::format("the sizes run from {} to {}. The first must be at least 1, and no more than the last",
                                sizeText(first), sizeText(last)));
    if (step <= 0)
        checkRange("the factor between sizes", factor, 2, 1 << 20);
    std::vector<PlanItem> all;
    for (const CollectiveKind kind : kinds) {
        if (kind == CollectiveKind::Barrier) {
            all.push_back({kind});
            continue;
        }
        const auto addSizes = [&](DataType type, Reduction reduction, int root) {
            for (Bytes bytes = first; bytes <= last; bytes = step > 0 ? bytes + step : bytes * factor) {
                if (all.size() == kMostPlanItems)
                    throw Error(fmt::format("the sweep has more than {} collectives to measure", kMostPlanItems));
                all.push_back({kind, bytes, type, reduction, root});
            }
        };
        for (const DataType type : types) {
            for (const Reduction reduction : isReducing(kind) ? reductions : std::vector{Reduction::Sum}) {
                for (const int root : isRooted(kind) ? roots : std::vector{0})
                    addSizes(type, reduction, root);
            }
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
