#include "core/analysis/metrics/blocking_time.h"

#include "core/analysis/metrics/self_time.h"
#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/base/time_range.h"

#include <algorithm>
#include <map>

namespace ringfire {
namespace {

/// Whether a call of the runtime returns only once the GPU has caught up.
bool waitsForGpu(const Frame& call, const Frame& caller)
{
    // The trace may lack the copy that a call made, and then only its name tells.
    const bool copies = contains(call.name, "Memcpy") && !contains(call.name, "Async");
    return copies || caller.name == kBlockingCopyFrame || contains(call.name, "Synchronize")
        || call.name == "urQueueFinish" || call.name == "urEventWait";
}

/// When each of the calls in `order` can have held its rank up. A send's or a receive's event stays open while its
/// thread goes on with other work, and only the pause at its end is a wait.
std::vector<TimeRange> holdingRanges(const Rank& rank, const std::vector<std::size_t>& order, const Progress& progress)
{
    std::vector<TimeRange> ranges(rank.collectives.calls.size());
    std::map<std::uint32_t, std::vector<Nanos>> momentsByThread;
    for (const std::size_t i : order) {
        const Collective& call = rank.collectives.calls[i];
        ranges[i] = call.run;
        if (!call.call || call.call->track != call.work->track)
            continue;
        std::vector<Nanos>& moments = momentsByThread[call.call->track];
        if (moments.empty())
            moments = startsAndEndsOf(rank.threads[call.call->track], progress);
        ranges[i].start = call.run.end - quietEndOf(call.run, moments);
    }
    return ranges;
}

} // namespace

std::vector<Nanos> startsAndEndsOf(const Track& thread, const Progress& progress)
{
    std::vector<Nanos> moments = thread.starts;
    moments.insert(moments.end(), thread.ends.begin(), thread.ends.end());
    sortRuns(moments, std::less(), progress);
    return moments;
}

Nanos quietEndOf(TimeRange run, const std::vector<Nanos>& moments)
{
    const auto next = std::ranges::lower_bound(moments, run.end);
    return run.end - (next == moments.begin() ? run.start : std::max(run.start, next[-1]));
}

void addBlockingOnCpus(const Capture& capture, const Rank& rank, const Progress& progress, std::vector<Nanos>& times)
{
    const std::vector<Collective>& calls = rank.collectives.calls;
    std::vector<std::size_t> order;
    std::vector<bool> isWorker(rank.threads.size());
    for (std::size_t i = 0; i < calls.size(); ++i) {
        if (calls[i].work && !calls[i].work->onGpu) {
            order.push_back(i);
            isWorker[calls[i].work->track] = !calls[i].call || calls[i].call->track != calls[i].work->track;
        }
    }
    std::vector<TimeRange> busy;
    for (std::size_t index = 0; !order.empty() && index < rank.threads.size(); ++index) {
        const Track& thread = rank.threads[index];
        for (std::size_t row = 0; !isWorker[index] && row < thread.nodes.size(); ++row) {
            progress.throwIfCancelled(row);
            if (capture.frames[capture.tree.frame(thread.nodes[row])].name.starts_with("aten::"))
                busy.push_back({thread.starts[row], thread.ends[row]});
        }
    }
    busy = unionOf(std::move(busy));
    const std::vector<TimeRange> holding = holdingRanges(rank, order, progress);
    std::ranges::sort(order, {}, [&](std::size_t i) { return holding[i].start; });
    Nanos taken = INT64_MIN;
    for (const std::size_t i : order) {
        const Nanos start = std::max(taken, holding[i].start);
        taken = std::max(start, holding[i].end);
        times[i] = taken - start - timeWithin({start, taken}, busy);
    }
}

std::vector<TimeRange> synchronisingTimes(const Capture& capture, const Rank& rank, const Progress& progress)
{
    // The tree holds the stacks of all ranks, so only those of this one are looked at.
    absl::flat_hash_map<NodeId, bool> waits;
    const auto synchronises = [&](NodeId node) {
        const FrameId frame = capture.tree.frame(node);
        if (capture.frames.rows()[toIndex(frame)].kind != FrameKind::Runtime)
            return false;
        const auto [entry, added] = waits.try_emplace(node);
        if (added)
            entry->second =
                waitsForGpu(capture.frames[frame], capture.frames[capture.tree.frame(capture.tree.parent(node))]);
        return entry->second;
    };
    std::vector<bool> launches(rank.threads.size());
    for (const GpuTrack& stream : rank.streams) {
        for (const std::uint32_t thread : stream.launchThreads) {
            if (thread != GpuTrack::kNoThread)
                launches[thread] = true;
        }
    }
    std::vector<TimeRange> ranges;
    for (std::size_t index = 0; index < rank.threads.size(); ++index) {
        const Track& thread = rank.threads[index];
        for (std::size_t row = 0; launches[index] && row < thread.nodes.size(); ++row) {
            progress.throwIfCancelled(row);
            if (synchronises(thread.nodes[row]))
                ranges.push_back({thread.starts[row], thread.ends[row]});
        }
    }
    return unionOf(std::move(ranges));
}

Nanos blockingTime(const GpuStretch& stretch, const std::vector<TimeRange>& synchronising)
{
    const Nanos queued = std::clamp(stretch.queuedSince, stretch.range.start, stretch.range.end);
    return stretch.range.end - queued + timeWithin({stretch.range.start, queued}, synchronising);
}

KernelOwners::KernelOwners(const std::vector<Collective>& calls)
{
    for (std::size_t i = 0; i < calls.size(); ++i) {
        if (calls[i].work && calls[i].work->onGpu)
            m_owners.emplace_back(*calls[i].work, i);
        for (const EventPlace kernel : calls[i].otherKernels)
            m_owners.emplace_back(kernel, i);
    }
    std::ranges::sort(m_owners);
}

void KernelOwners::charge(const GpuStretch& stretch, Nanos time, std::vector<Nanos>& byCall) const
{
    const auto owners =
        std::ranges::equal_range(m_owners, EventPlace{true, stretch.stream, stretch.row}, {}, &Owner::first);
    // These shares add up to the time exactly.
    for (std::ptrdiff_t i = 0; i < std::ssize(owners); ++i)
        byCall[owners[i].second] += (time + i) / std::ssize(owners);
}

std::vector<Nanos> blockingByCall(const Capture& capture, const Rank& rank, const Progress& progress)
{
    const KernelOwners owners(rank.collectives.calls);
    std::vector<Nanos> times(rank.collectives.calls.size());
    const std::vector<TimeRange> synchronising = synchronisingTimes(capture, rank, progress);
    sweepGpus(rank, progress, [&](const GpuStretch& stretch) {
        if (stretch.state == GpuState::Exposed)
            owners.charge(stretch, blockingTime(stretch, synchronising), times);
    });
    addBlockingOnCpus(capture, rank, progress, times);
    return times;
}

} // namespace ringfire
