#include "core/analysis/path/critical_time.h"

#include "core/base/time_range.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

NodeId nodeOfShare(const Capture& shown, const Rank& rank, const PathShare& share)
{
    if (!share.event)
        return rank.noCpuWork;
    const NodeId node = rank.trackOf(*share.event).nodes[share.event->row];
    return share.label.empty() || !share.event->onGpu ? node : shown.tree.parent(node);
}

bool passesTrack(const Rank& rank, const PathStretch& stretch, const std::optional<std::string>& track)
{
    if (!track || rank.trackOf(stretch.place).label == *track)
        return true;
    const std::optional<EventPlace> launch = stretch.place.onGpu ? rank.launchOf(stretch.place) : std::nullopt;
    return launch && rank.trackOf(*launch).label == *track;
}

} // namespace

Weights criticalTimeOf(const JobPath& path, const Capture& shown, const Filter& filter, const Progress& progress)
{
    Weights weights(shown.tree.size());
    for (const std::size_t step : path.stepsNumbered(filter.step)) {
        progress.throwIfCancelled();
        for (const PathStretch& stretch : path.pathOf(path.unchanged(), step)) {
            const Rank& rank = shown.ranks[stretch.rank];
            if (filter.rank.value_or(stretch.rank) != stretch.rank || !passesTrack(rank, stretch, filter.track))
                continue;
            const TimeRange times = filter.timesOn(stretch.rank);
            forEachShare(path.unchanged(), stretch, [&](const PathShare& share) {
                weights[toIndex(nodeOfShare(shown, rank, share))] += lengthOf(overlapOf(share.recorded, times));
            });
        }
    }
    return weights;
}

std::string describeTimeOnPath(const JobPath& path, FrameId frame, const Filter& filter, const Progress& progress)
{
    const Capture& capture = path.capture();
    const StepIndices steps = path.stepsNumbered(filter.step);
    if (steps.empty())
        return "unknown in this step";
    std::vector<bool> frames(capture.frames.size());
    frames[toIndex(frame)] = true;
    std::vector<bool> under = nodesUnder(capture.tree, frames);
    addAutogradThread(path.graph(), under);
    const Weights weights = criticalTimeOf(path, capture, filter, progress);
    Nanos time = 0;
    for (std::size_t node = 0; node < weights.size(); ++node)
        time += under[node] ? weights[node] : 0;
    Nanos whole = 0;
    for (const std::size_t step : steps)
        whole += lengthOf(path.rangeOf(path.unchanged(), step));
    const std::string_view doubt = path.qualityOf(steps).isReliable() ? "" : " (the replay is not reliable)";
    if (time == 0)
        return fmt::format("never{}", doubt);
    return fmt::format("{} of {} ({}), over all its callers{}", formatTime(time / std::ssize(steps)),
                       path.graph().steps[0].number ? "a step" : "the recording", formatShare(time, whole), doubt);
}

} // namespace ringfire
