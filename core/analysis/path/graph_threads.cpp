#include "core/analysis/path/graph_builder.h"
#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

bool runsSteps(const Rank& rank, const Track& thread)
{
    return std::ranges::any_of(rank.steps, [&](const Step& step) {
        const auto begun = std::ranges::lower_bound(thread.starts, step.range.start);
        return begun != thread.starts.end() && *begun == step.range.start
            && thread.ends[begun - thread.starts.begin()] > step.range.start;
    });
}

bool evaluatesAutogradNodes(const GraphBuilder& builder, const Track& thread)
{
    return contains(thread.label, "autograd") || std::ranges::any_of(thread.nodes, [&](NodeId node) {
               return builder.roleOf(node) == CallRole::AutogradNode;
           });
}

/// The events that no other encloses, joined where they overlap.
std::vector<TimeRange> outermostSlices(const Track& thread)
{
    std::vector<TimeRange> slices;
    for (std::size_t row = 0; row < thread.starts.size(); ++row) {
        if (!slices.empty() && thread.starts[row] < slices.back().end)
            slices.back().end = std::max(slices.back().end, thread.ends[row]);
        else
            slices.push_back({thread.starts[row], thread.ends[row]});
    }
    return slices;
}

/// A pass is the slices that the autograd thread runs while the main thread stands still.
void addHandoffs(GraphBuilder& builder, const GraphThread& main, const GraphThread& autograd)
{
    constexpr auto kHandoff = Dependency::Kind::Handoff;
    const std::vector<TimeRange> slices = outermostSlices(builder.capture.ranks[autograd.rank].threads[autograd.track]);
    for (std::size_t first = 0; first < slices.size();) {
        builder.progress.throwIfCancelled();
        const TimeRange still = main.index.pieceAt(slices[first].start).range;
        const Nanos idleSince = first == 0 ? slices[0].start : slices[first - 1].end;
        if (still.start != INT64_MIN && (first == 0 || still.start >= idleSince)) {
            const Awaited handoff{builder.pointOn(main, still.start), still.start, true};
            if (first == 0)
                builder.link({handoff.point, autograd.points.front(), idleSince - still.start, 0, kHandoff, true});
            else
                builder.addWait(autograd, {{idleSince, slices[first].start}, {handoff}, kHandoff});
        }
        std::size_t end = first;
        while (end < slices.size() && slices[end].end <= still.end)
            ++end;
        if (end > first && still.end != INT64_MAX) {
            const Awaited done{builder.pointOn(autograd, slices[end - 1].end), slices[end - 1].end, true};
            builder.addWait(main, {{still.start == INT64_MIN ? still.end : still.start, still.end}, {done}});
        }
        first = std::max(end, first + 1);
    }
}

} // namespace

const GraphThread* mainThreadOf(const GraphBuilder& builder, std::uint32_t rank)
{
    const Rank& rows = builder.capture.ranks[rank];
    const GraphThread* best = nullptr;
    std::tuple<bool, bool, bool, std::size_t> bestMerits;
    for (const GraphThread& thread : std::ranges::equal_range(builder.graph.threads, rank, {}, &GraphThread::rank)) {
        const Track& track = rows.threads[thread.track];
        const bool hasSteps = runsSteps(rows, track);
        const std::tuple merits(hasSteps, track.label == "main thread",
                                hasSteps || !evaluatesAutogradNodes(builder, track), track.starts.size());
        if (!best || merits > bestMerits) {
            best = &thread;
            bestMerits = merits;
        }
    }
    return best;
}

void addThreads(GraphBuilder& builder, std::uint32_t rank)
{
    const Rank& rows = builder.capture.ranks[rank];
    if (!hasTimedWork(rows))
        return;
    std::vector<bool> matters(rows.threads.size());
    for (const GpuTrack& stream : rows.streams) {
        for (const std::uint32_t thread : stream.launchThreads) {
            if (thread != GpuTrack::kNoThread)
                matters[thread] = true;
        }
    }
    std::vector<bool> isWorker(rows.threads.size());
    for (const Collective& call : rows.collectives.calls) {
        if (call.call)
            matters[call.call->track] = true;
        if (call.work && !call.work->onGpu && !staysOpenOnCaller(call))
            isWorker[call.work->track] = true;
    }
    for (std::size_t track = 0; track < matters.size(); ++track) {
        const Track& thread = rows.threads[track];
        const bool isMain = thread.label == "main thread" || runsSteps(rows, thread);
        matters[track] = matters[track] || isMain || (!isWorker[track] && evaluatesAutogradNodes(builder, thread));
    }
    if (!matters.empty() && std::ranges::count(matters, true) == 0) {
        const auto events = [](const Track& thread) { return thread.starts.size(); };
        matters[std::ranges::max_element(rows.threads, {}, events) - rows.threads.begin()] = true;
    }
    for (std::uint32_t track = 0; track < matters.size(); ++track) {
        if (matters[track] && !rows.threads[track].starts.empty())
            builder.addThread(rank, track);
    }
}

void addAutogradWaits(GraphBuilder& builder, std::uint32_t rank)
{
    const GraphThread* main = mainThreadOf(builder, rank);
    for (const GraphThread& thread : std::ranges::equal_range(builder.graph.threads, rank, {}, &GraphThread::rank)) {
        if (&thread != main && evaluatesAutogradNodes(builder, builder.capture.ranks[rank].threads[thread.track]))
            addHandoffs(builder, *main, thread);
    }
}

} // namespace ringfire
