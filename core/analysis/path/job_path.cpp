#include "core/analysis/path/job_path.h"

#include "core/base/text.h"
#include "core/base/time_range.h"
#include "core/model/short_name.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// A replay is reliable while what it misses stays within a twentieth of the step.
constexpr Nanos kToleratedPart = 20;

Nanos timeOfKind(const std::vector<PathStretch>& path, Dependency::Kind kind)
{
    Nanos time = 0;
    for (const PathStretch& stretch : path)
        time += stretch.kind == kind ? stretch.time : 0;
    return time;
}

/// How long the threads take over a step, less their wait for GPU work from before its start.
Nanos hostTimeOfStep(const GraphReplay& replay, const GraphStep& step, bool followsAnother)
{
    Nanos now = replay.timeOf(step.hostStart);
    Nanos time = replay.timeOf(step.hostFinish) - now;
    const Nanos start = replay.timeOf(step.start);
    if (followsAnother || start <= now)
        return time;
    for (const PathStretch& stretch : walkPath(replay, step.hostFinish, now)) {
        time -= stretch.onThread ? 0 : std::clamp<Nanos>(start - now, 0, stretch.time);
        now += stretch.time;
    }
    return time;
}

std::string describeUnexplained(const DependencyGraph& graph, const UnexplainedLag& lag, Nanos total)
{
    const Point& work = graph[lag.beforeLongest];
    const Rank& rank = graph.capture->ranks[work.rank];
    const Track& stream = rank.trackOf(work.place());
    const Frame frame = graph.capture->frames[graph.capture->tree.frame(stream.nodes[work.row])];
    return fmt::format("Kernels start a total of {} late for a reason that the trace does not show: the GPU may be "
                       "shared, or the trace cut from a longer one. The longest delay is {}, before {} on {} of {}.",
                       formatTime(total), formatTime(lag.longest), elideMiddle(shortName(frame), 60), stream.label,
                       rank.label());
}

} // namespace

std::string ReplayQuality::describeError() const
{
    if (error == 0)
        return "Predictions come from a replay of the trace, which matches the measured time exactly.";
    return fmt::format("Predictions come from a replay of the trace, which is within {} ({}) of the measured time.",
                       formatTime(error), formatShare(error, std::max<Nanos>(measured, 1)));
}

JobPath::JobPath(std::shared_ptr<const Capture> capture, const Matching& matching, const Progress& progress)
    : m_graph(buildDependencyGraph(std::move(capture), matching, progress))
    , m_unchanged(m_graph, {}, progress)
{
}

StepIndices JobPath::stepsNumbered(std::optional<std::int64_t> number) const
{
    StepIndices steps;
    for (std::size_t step = 0; step < m_graph.steps.size(); ++step) {
        if (!number || m_graph.steps[step].number == number)
            steps.push_back(step);
    }
    return steps;
}

std::size_t JobPath::typicalStep(const StepIndices& steps) const
{
    StepIndices byTime = steps;
    std::ranges::stable_sort(byTime, {}, [&](std::size_t step) { return lengthOf(rangeOf(m_unchanged, step)); });
    return byTime[byTime.size() / 2];
}

TimeRange JobPath::rangeOf(const GraphReplay& replay, std::size_t step) const
{
    const GraphStep& ends = m_graph.steps[step];
    const Nanos finish = replay.timeOf(ends.finish);
    const Nanos unchanged = m_unchanged.timeOf(ends.finish) - m_unchanged.timeOf(ends.start);
    Nanos time = finish - replay.timeOf(ends.start);
    if (!replay.lengthensAnything())
        time = std::min(time, unchanged);
    if (!replay.shortensAnything())
        time = std::max(time, unchanged);
    return {finish - time, finish};
}

std::vector<PathStretch> JobPath::pathOf(const GraphReplay& replay, std::size_t step) const
{
    return walkPath(replay, m_graph.steps[step].finish, rangeOf(replay, step).start);
}

Nanos JobPath::sustainedTimeOf(const GraphReplay& replay, std::size_t step) const
{
    constexpr std::ptrdiff_t kFewestStepsForAMean = 3;
    const std::vector<GraphStep>& all = m_graph.steps;
    const bool followsAnother = step > 0 && all[step - 1].finish == all[step].start;
    Nanos onHost = all[step].number ? hostTimeOfStep(replay, all[step], followsAnother) : 0;
    // A sync can fall now in one step and now in the next, and only the mean pace of the CPU lasts.
    if (std::ssize(all) >= kFewestStepsForAMean)
        onHost = std::min(
            onHost, (replay.timeOf(all.back().hostFinish) - replay.timeOf(all.front().hostStart)) / std::ssize(all));
    return std::max(lengthOf(rangeOf(replay, step)), std::min(onHost, lengthOf(rangeOf(m_unchanged, step))));
}

Nanos JobPath::gainOf(const GraphReplay& replay, const StepIndices& steps) const
{
    std::vector<Nanos> gains;
    gains.reserve(steps.size());
    for (const std::size_t step : steps)
        gains.push_back(lengthOf(rangeOf(m_unchanged, step)) - sustainedTimeOf(replay, step));
    return medianOf(std::move(gains));
}

Nanos JobPath::gainOf(const Scenario& scenario, const StepIndices& steps, const Progress& progress) const
{
    return gainOf(GraphReplay(m_graph, scenario, progress), steps);
}

PathBound JobPath::boundOf(const GraphReplay& replay, const StepIndices& steps) const
{
    PathBound sum{};
    for (const std::size_t step : steps)
        std::ranges::transform(sum, ringfire::boundOf(pathOf(replay, step)), sum.begin(), std::plus());
    for (Nanos& part : sum)
        part /= std::max<Nanos>(std::ssize(steps), 1);
    return sum;
}

ReplayQuality JobPath::qualityOf(const StepIndices& steps) const
{
    std::vector<Nanos> measured, replayed, errors, unexplained, inGraphs, earlier;
    UnexplainedLag worst;
    for (const std::size_t index : steps) {
        const GraphStep& step = m_graph.steps[index];
        const std::vector<PathStretch> path = pathOf(m_unchanged, index);
        measured.push_back(step.measured);
        replayed.push_back(lengthOf(rangeOf(m_unchanged, index)));
        errors.push_back(std::abs(replayed.back() - step.measured));
        unexplained.push_back(step.unexplained.total);
        inGraphs.push_back(timeOfKind(path, Dependency::Kind::UnrecordedWork));
        earlier.push_back(timeOfKind(path, Dependency::Kind::EarlierWork));
        if (step.unexplained.longest > worst.longest)
            worst = step.unexplained;
    }
    const Nanos graphWork = medianOf(inGraphs);
    const Nanos earlierWork = medianOf(earlier);
    ReplayQuality quality{medianOf(measured), medianOf(replayed), medianOf(errors), medianOf(unexplained),
                          graphWork + earlierWork};
    const Nanos tolerated = quality.measured / kToleratedPart;
    if (quality.unexplained > tolerated)
        quality.doubts.push_back(describeUnexplained(m_graph, worst, quality.unexplained));
    if (graphWork > tolerated) {
        quality.doubts.push_back(fmt::format(
            "For {} of the path a CUDA graph runs without any recorded kernel. The profiler missed those kernels, or "
            "the GPU is shared. The replay keeps that time as it is, so no change can shorten it.",
            formatTime(graphWork)));
    }
    // A GPU that runs a step behind is usual. A longer wait than the step's own work is something else.
    if (earlierWork > tolerated) {
        (earlierWork > quality.measured / 2 ? quality.doubts : quality.remarks)
            .push_back(fmt::format("For its first {} the step waits for GPU work from before the recording, which no "
                                   "change can shorten. Record several steps.",
                                   formatTime(earlierWork)));
    }
    if (quality.error > tolerated && quality.doubts.empty()) {
        quality.doubts.push_back(fmt::format(
            "Without any change, the replay gives {} for a step of {}. A wait is missing or wrongly inferred, or the "
            "ranks leave their collectives at very different times.",
            formatTime(quality.replayed), formatTime(quality.measured)));
    }
    return quality;
}

std::shared_ptr<const JobPath> findJobPath(const std::shared_ptr<const Capture>& capture, const Progress& progress)
{
    return std::make_shared<const JobPath>(capture, matchCollectives(*capture, progress), progress);
}

} // namespace ringfire
