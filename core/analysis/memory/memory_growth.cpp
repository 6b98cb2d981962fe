#include "core/analysis/memory/memory_growth.h"

#include "core/analysis/memory/memory_steps.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ringfire {

std::string Growth::describe() const
{
    return fmt::format("grew by {}, in {} of {} {}", formatWeight(bytes, Unit::Size), steps, ofSteps,
                       stepsInferred ? "iterations of a loop" : "steps");
}

std::vector<Growth> findGrowth(const DeviceView& view, const Progress& progress)
{
    const RankMemory& memory = view.memory();
    const DeviceMemory& device = *view.device;
    std::vector<Moment> starts = annotatedSteps(view);
    const bool inferred = starts.empty();
    if (inferred)
        starts = inferredSteps(view);
    if (starts.empty())
        return {};

    // By site and step, how the site's live bytes changed from the step before.
    absl::flat_hash_map<std::pair<SiteId, std::size_t>, Bytes> changes;
    std::size_t first = 0;
    std::size_t seen = 0;
    for (const Allocation& allocation : device.allocations) {
        progress.throwIfCancelled(++seen);
        while (first < starts.size() && starts[first] < allocation.start)
            ++first;
        if (first < starts.size() && starts[first] < allocation.end) {
            changes[{allocation.site, first}] += allocation.size;
            changes[{allocation.site, std::ranges::lower_bound(starts, allocation.end) - starts.begin()}] -=
                allocation.size;
        }
    }
    std::map<SiteId, Growth> bySite;
    std::vector<bool> shrank(memory.sites.size());
    for (const auto& [key, change] : changes) {
        const auto [site, step] = key;
        if (step == 0 || step == starts.size() || change == 0)
            continue;
        Growth& growth =
            bySite.try_emplace(site, Growth{site, 0, 0, starts.size() - 1, starts.back(), inferred}).first->second;
        growth.bytes += change;
        ++growth.steps;
        if (change < 0)
            shrank[toIndex(site)] = true;
    }
    // A loop that is no loop of steps piles up memory too, but that is gone by the end.
    const Moment end = device.ooms.empty() ? device.lastMoment() : device.ooms.back().moment;
    std::vector<Bytes> kept(memory.sites.size());
    for (const Allocation& allocation : device.allocations)
        kept[toIndex(allocation.site)] += allocation.isLiveAt(end) ? allocation.size : 0;
    std::vector<Growth> found;
    for (const auto& [site, growth] : bySite) {
        const bool lasts = !shrank[toIndex(site)] && (!inferred || kept[toIndex(site)] >= growth.bytes);
        if (lasts && growth.steps >= kFewestGrowingSteps && 2 * growth.steps >= growth.ofSteps)
            found.push_back(growth);
    }
    std::ranges::stable_sort(found, std::greater(), &Growth::bytes);
    return found;
}

} // namespace ringfire
