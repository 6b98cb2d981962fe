#include "core/analysis/metrics/gpu_sweep.h"

#include "core/analysis/metrics/self_time.h"
#include "core/base/sort.h"
#include "core/base/time_range.h"

#include <map>

namespace ringfire {
namespace {

/// A device with less than this share of the work of the rank's busiest is only touched in passing, and is most likely
/// another rank's.
constexpr double kStrayShare = 0.01;

struct DeviceEvent {
    Nanos start;
    std::uint32_t stream;
    std::uint32_t row;
    Nanos queuedSince; ///< of this event and all later ones
};

void sweepDevice(const Rank& rank, std::vector<DeviceEvent>& events, const Progress& progress,
                 const std::function<void(const GpuStretch&)>& visit)
{
    sortRuns(events, [](const DeviceEvent& a, const DeviceEvent& b) { return a.start < b.start; }, progress);
    for (std::size_t i = events.size() - 1; i > 0; --i)
        events[i - 1].queuedSince = std::min(events[i - 1].queuedSince, events[i].queuedSince);

    const auto endOf = [&](const DeviceEvent* event) { return rank.streams[event->stream].ends[event->row]; };
    std::array<std::vector<const DeviceEvent*>, 3> open; // by GpuWork; those that ended go once they are on top
    const auto& [compute, communication, copies] = open;
    Nanos now = events[0].start;
    for (std::size_t i = 0; i <= events.size(); ++i) {
        progress.throwIfCancelled(i);
        const DeviceEvent* next = i < events.size() ? &events[i] : nullptr;
        for (const Nanos until = next ? next->start : INT64_MAX; now < until;) {
            Nanos stop = until;
            for (std::vector<const DeviceEvent*>& stack : open) {
                while (!stack.empty() && endOf(stack.back()) <= now)
                    stack.pop_back();
                stop = stack.empty() ? stop : std::min(stop, endOf(stack.back()));
            }
            std::pair owner(GpuState::Idle, next);
            if (!communication.empty())
                owner = {compute.empty() ? GpuState::Exposed : GpuState::Overlapped, communication.back()};
            else if (!compute.empty())
                owner = {GpuState::Compute, compute.back()};
            else if (!copies.empty())
                owner = {GpuState::Copy, copies.back()};
            if (!owner.second)
                return;
            visit({{now, stop},
                   owner.first,
                   owner.second->stream,
                   owner.second->row,
                   next ? next->queuedSince : INT64_MAX});
            now = stop;
        }
        if (next)
            open[toIndex(rank.streams[next->stream].works[next->row])].push_back(next);
    }
}

/// As for GPU time: by the step and the thread of the launch, or by the stream.
bool stretchPasses(const Rank& rank, const GpuStretch& stretch, const Filter& filter)
{
    const GpuTrack& stream = rank.streams[stretch.stream];
    const std::uint32_t thread = stream.launchThreads[stretch.row];
    return (!filter.step || rank.stepAt(stream.launchTimes[stretch.row]) == filter.step)
        && (!filter.track || stream.label == filter.track
            || (thread != GpuTrack::kNoThread && rank.threads[thread].label == filter.track));
}

} // namespace

void sweepGpus(const Rank& rank, const Progress& progress, const std::function<void(const GpuStretch&)>& visit)
{
    std::map<GpuKey, std::vector<DeviceEvent>> devices;
    std::map<GpuKey, double> workTimes;
    for (std::uint32_t index = 0; index < rank.streams.size(); ++index) {
        const GpuTrack& stream = rank.streams[index];
        std::vector<DeviceEvent>& events = devices[stream.gpu()];
        double& workTime = workTimes[stream.gpu()];
        for (std::uint32_t row = 0; row < stream.starts.size(); ++row) {
            workTime += static_cast<double>(stream.ends[row] - stream.starts[row]);
            // Work with no recorded launch was queued before the recording began.
            const Nanos launched =
                stream.launchThreads[row] == GpuTrack::kNoThread ? INT64_MIN : stream.launchTimes[row];
            events.push_back(
                {stream.starts[row], index, row, stream.works[row] == GpuWork::Communication ? INT64_MAX : launched});
        }
    }
    double mostWork = 0;
    for (const auto& [device, workTime] : workTimes)
        mostWork = std::max(mostWork, workTime);
    const std::function<void(const GpuStretch&)> visitWork = [&](const GpuStretch& stretch) {
        if (stretch.state != GpuState::Idle)
            visit(stretch);
    };
    for (auto& [device, events] : devices) {
        if (!events.empty())
            sweepDevice(rank, events, progress, workTimes[device] < kStrayShare * mostWork ? visitWork : visit);
    }
}

void sweepGpusWithin(const Rank& rank, const std::vector<TimeRange>& times, const Progress& progress,
                     const std::function<void(const GpuStretch&)>& visit)
{
    sweepGpus(rank, progress, [&](const GpuStretch& whole) {
        forEachOverlap(whole.range, times, [&](TimeRange part) {
            if (lengthOf(part) > 0)
                visit({part, whole.state, whole.stream, whole.row, whole.queuedSince});
        });
    });
}

void accumulateExposedCommunication(const Rank& rank, const Filter& filter, const Progress& progress, Weights& weights)
{
    sweepGpusWithin(rank, filter.rangesToWeigh(), progress, [&](const GpuStretch& stretch) {
        if (stretch.state == GpuState::Exposed && stretchPasses(rank, stretch, filter))
            weights[toIndex(rank.streams[stretch.stream].nodes[stretch.row])] +=
                stretch.range.end - stretch.range.start;
    });
}

void accumulateGpuIdle(const Rank& rank, const Filter& filter, const Progress& progress, Weights& weights)
{
    // By device too, since one thread can leave several idle at once.
    std::map<std::pair<std::uint32_t, GpuKey>, std::vector<TimeRange>> gaps;
    Weight& unexplained = weights[toIndex(rank.noCpuWork)];
    sweepGpusWithin(rank, filter.rangesToWeigh(), progress, [&](const GpuStretch& stretch) {
        if (stretch.state != GpuState::Idle || !stretchPasses(rank, stretch, filter))
            return;
        const GpuTrack& stream = rank.streams[stretch.stream];
        if (stream.launchThreads[stretch.row] == GpuTrack::kNoThread)
            unexplained += stretch.range.end - stretch.range.start;
        else
            gaps[{stream.launchThreads[stretch.row], stream.gpu()}].push_back(stretch.range);
    });
    for (const auto& [owner, ranges] : gaps)
        unexplained += accumulateSelfTime(rank.threads[owner.first], ranges, progress, weights);
}

} // namespace ringfire
