#include "core/analysis/advice/advice_context.h"

#include "core/analysis/advice/idle_sites.h"
#include "core/analysis/flame/evidence.h"
#include "core/analysis/metrics/sparse_weights.h"
#include "core/base/parallel.h"
#include "core/base/time_range.h"

#include <algorithm>

namespace ringfire {
namespace {

std::vector<Sample> samplesPerStep(std::vector<Sample> samples, std::size_t steps)
{
    for (Sample& sample : samples)
        sample.weight /= static_cast<Weight>(steps);
    return samples;
}

void weighRankForAdvice(AdviceContext& context, std::uint32_t index, SparseWeights& weights)
{
    const Rank& rank = context.capture.ranks[index];
    const TimeRange times = context.timesOf(index);
    for (const GraphThread& thread :
         std::ranges::equal_range(context.path.graph().threads, index, {}, &GraphThread::rank)) {
        context.progress.throwIfCancelled();
        const std::vector<NodeId>& nodes = rank.threads[thread.track].nodes;
        thread.index.forEachPiece(times, [&](const ThreadPiece& piece) {
            if (piece.row)
                weights.add(nodes[*piece.row], lengthOf(piece.range));
        });
    }
    context.cpuTimes[index] = samplesPerStep(weights.take(), context.steps.size());
    for (const GpuTrack& stream : rank.streams) {
        for (std::size_t row = 0; row < stream.nodes.size(); ++row) {
            if (stream.works[row] != GpuWork::Communication
                && (!context.hasSteps || times.contains(stream.launchTimes[row])))
                weights.add(stream.nodes[row], stream.ends[row] - stream.starts[row]);
        }
    }
    context.gpuTimes[index] = samplesPerStep(weights.take(), context.steps.size());
}

} // namespace

AdviceContext::AdviceContext(const JobAnalysis& analysis, const JobPath& jobPath, const Verdicts& judged,
                             const Progress& watcher)
    : job(analysis)
    , capture(jobPath.capture())
    , path(jobPath)
    , verdicts(judged)
    , progress(watcher)
    , steps(jobPath.stepsNumbered({}))
    , hasSteps(jobPath.graph().steps[0].number.has_value())
    , hasPythonStacks(capture.frames.hasAny(FrameKind::Python))
    , claimed(nodesInHostWork(capture.tree, judged))
    , cpuTimes(capture.ranks.size())
    , gpuTimes(capture.ranks.size())
{
    std::vector<Nanos> measured(steps.size());
    std::ranges::transform(path.graph().steps, measured.begin(), &GraphStep::measured);
    step = medianOf(std::move(measured));
    const std::size_t workers = std::min<std::size_t>(usableCores(), capture.ranks.size());
    parallelFor(workers, usableCores(), [&](std::size_t worker) {
        SparseWeights weights(capture.tree);
        for (std::size_t rank = worker; rank < capture.ranks.size(); rank += workers)
            weighRankForAdvice(*this, static_cast<std::uint32_t>(rank), weights);
    });
    sites = findIdleSites(*this);
}

TimeRange AdviceContext::timesOf(std::uint32_t rank) const
{
    if (!hasSteps)
        return capture.ranks[rank].cpuSpan().value_or(TimeRange());
    const std::vector<GraphStep>& replayed = path.graph().steps;
    std::optional<TimeRange> times;
    for (const Step& own : capture.ranks[rank].steps) {
        if (own.number >= replayed.front().number && own.number <= replayed.back().number)
            times = {times.value_or(own.range).start, std::max(times.value_or(own.range).end, own.range.end)};
    }
    return times.value_or(TimeRange());
}

std::optional<NodeSet> AdviceContext::nodesOf(std::string_view domain) const
{
    const std::vector<std::string>& domains = verdicts.domains();
    const auto wanted = static_cast<std::size_t>(std::ranges::find(domains, domain) - domains.begin());
    if (wanted == domains.size())
        return std::nullopt;
    NodeSet nodes(capture.tree.size());
    for (std::size_t node = 1; node < nodes.size(); ++node)
        nodes[node] = verdicts.domainOf(verdicts.winner(toId<NodeId>(node))) == wanted;
    return nodes;
}

NodeSet AdviceContext::nodesUnderFrame(FrameId frame) const
{
    std::vector<bool> frames(capture.frames.size());
    frames[toIndex(frame)] = true;
    return nodesUnder(capture.tree, frames);
}

std::vector<Nanos> AdviceContext::timeIn(const NodeSet& nodes, bool onGpu) const
{
    std::vector<Nanos> times;
    for (const std::vector<Sample>& samples : onGpu ? gpuTimes : cpuTimes) {
        Nanos& time = times.emplace_back();
        for (const Sample& sample : samples)
            time += nodes[toIndex(sample.node)] ? sample.weight : 0;
    }
    return times;
}

NodeId AdviceContext::heaviestIn(const NodeSet& nodes, std::uint32_t rank, bool onGpu) const
{
    Sample heaviest{kRootNode, 0};
    for (const Sample& sample : (onGpu ? gpuTimes : cpuTimes)[rank]) {
        if (nodes[toIndex(sample.node)] && sample.weight > heaviest.weight)
            heaviest = sample;
    }
    return heaviest.node;
}

Nanos AdviceContext::workOnThreads(std::uint32_t rank, Nanos longest) const
{
    const DependencyGraph& graph = path.graph();
    const TimeRange times = timesOf(rank);
    Nanos work = 0;
    for (const Dependency& dependency : graph.dependencies) {
        if (dependency.kind == Dependency::Kind::ThreadWork && dependency.weight < longest
            && graph[dependency.to].rank == rank)
            work += lengthOf(overlapOf({graph[dependency.from].time, graph[dependency.to].time}, times));
    }
    return work / std::ssize(steps);
}

std::optional<EventPlace> AdviceContext::workAfterIdleStart(std::uint32_t rank) const
{
    const std::vector<GpuTrack>& streams = capture.ranks[rank].streams;
    const auto firstStart = [](const GpuTrack& stream) { return stream.starts.empty() ? INT64_MAX : stream.starts[0]; };
    const auto first = std::ranges::min_element(streams, {}, firstStart);
    if (!hasSteps || first == streams.end() || first->starts.empty() || first->launchThreads[0] == GpuTrack::kNoThread)
        return std::nullopt;
    const TimeRange times = timesOf(rank);
    const Nanos launched = first->launchTimes[0];
    // Work that starts long after its launch was queued behind some that is not recorded.
    const bool wasQueued = first->starts[0] - launched >= kLongestLaunchGap;
    if (wasQueued || !times.contains(launched) || launched - times.start < kLongestLaunchGap)
        return std::nullopt;
    return EventPlace{true, static_cast<std::uint32_t>(first - streams.begin()), 0};
}

Nanos AdviceContext::starvedTimeOf(std::uint32_t rank) const
{
    const RankBreakdown& breakdown = job.breakdowns[rank];
    Nanos inSteps = 0;
    for (const StepBreakdown& part : breakdown.steps)
        inSteps += part.step ? part.gpu.starved() : 0;
    const std::optional<EventPlace> first = workAfterIdleStart(rank);
    const Nanos atStart = first ? capture.ranks[rank].trackOf(*first).starts[0] - timesOf(rank).start : 0;
    return (atStart + std::min(hasSteps ? inSteps : INT64_MAX, breakdown.busiestGpu.starved())) / std::ssize(steps);
}

std::vector<std::uint32_t> AdviceContext::gpuRanks() const
{
    std::vector<std::uint32_t> ranks;
    for (std::uint32_t rank = 0; rank < capture.ranks.size(); ++rank) {
        if (hasTimedWork(capture.ranks[rank]) && !capture.ranks[rank].streams.empty())
            ranks.push_back(rank);
    }
    return ranks;
}

std::vector<int> AdviceContext::numbersOf(const std::vector<std::uint32_t>& ranks) const
{
    std::vector<int> numbers(ranks.size() == capture.ranks.size() ? 0 : ranks.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
        numbers[i] = rankNumber(capture, ranks[i]).value_or(0);
    return numbers;
}

ViewState AdviceContext::evidenceOf(Metric metric, std::optional<std::uint32_t> rank, NodeId node) const
{
    return flameEvidence(capture, metric, Filter{.rank = rank}, node == kRootNode ? std::nullopt : std::optional(node));
}

} // namespace ringfire
