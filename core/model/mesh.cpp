#include "core/model/mesh.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::array<std::string_view, 5> kMeshAxes{"DP", "TP", "PP", "CP", "EP"};

struct AxisWord {
    std::string_view word;
    std::string_view axis;
};

constexpr auto kAxisWords = std::to_array<AxisWord>({
    {"dp", "DP"},   {"ddp", "DP"},     {"fsdp", "DP"},      {"efsdp", "DP"},    {"hsdp", "DP"},
    {"data", "DP"}, {"shard", "DP"},   {"replicate", "DP"}, {"batch", "DP"},    {"tp", "TP"},
    {"etp", "TP"},  {"tensor", "TP"},  {"pp", "PP"},        {"pipeline", "PP"}, {"pipe", "PP"},
    {"cp", "CP"},   {"context", "CP"}, {"ep", "EP"},        {"expert", "EP"},
});

} // namespace

std::string_view meshAxisOf(const ProcessGroup& group)
{
    const std::string description = replaceAll(lowerCase(group.description), " ", "_");
    std::string_view found;
    for (const std::string_view word : split(description, '_')) {
        const auto* named = std::ranges::find(kAxisWords, word, &AxisWord::word);
        if (named == kAxisWords.end())
            continue;
        if (!found.empty() && found != named->axis)
            return {};
        found = named->axis;
    }
    return found;
}

std::string labelInMesh(const ProcessGroup& group)
{
    const std::string_view axis = meshAxisOf(group);
    return axis.empty() || group.name.empty() ? group.label() : fmt::format("{} ({})", group.name, axis);
}

std::vector<MeshCoordinate> meshCoordinatesOf(const Rank& rank)
{
    std::array<const ProcessGroup*, kMeshAxes.size()> largest{};
    for (const ProcessGroup& group : rank.collectives.groups) {
        const std::size_t axis = std::ranges::find(kMeshAxes, meshAxisOf(group)) - kMeshAxes.begin();
        if (axis < kMeshAxes.size() && (!largest[axis] || group.ranks.size() > largest[axis]->ranks.size()))
            largest[axis] = &group;
    }
    std::vector<MeshCoordinate> coordinates;
    for (std::size_t axis = 0; axis < kMeshAxes.size(); ++axis) {
        if (!rank.number || !largest[axis] || largest[axis]->ranks.size() < 2)
            continue;
        if (const std::optional<std::size_t> place = largest[axis]->ranks.placeOf(*rank.number))
            coordinates.push_back({kMeshAxes[axis], static_cast<int>(*place)});
    }
    return coordinates;
}

std::string labelInMesh(const Rank& rank)
{
    std::vector<std::string> parts;
    for (const MeshCoordinate& coordinate : meshCoordinatesOf(rank))
        parts.push_back(fmt::format("{} {}", coordinate.axis, coordinate.index));
    return parts.empty() ? rank.label() : fmt::format("{} ({})", rank.label(), join(parts, ", "));
}

} // namespace ringfire
