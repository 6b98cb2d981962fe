#include "core/analysis/timeline/stalls.h"

#include "core/analysis/metrics/gpu_sweep.h"
#include "core/analysis/timeline/slice_filter.h"
#include "core/base/time_range.h"

#include <map>

namespace ringfire {
namespace {

std::vector<GpuStall> gapsOfRank(const Timeline& timeline, const StallQuery& query, const Progress& progress)
{
    const Capture& capture = timeline.capture();
    const TimeRange times = query.filter.timesOn(query.rank);
    // A gap counts where it lies, which can be before the selected times end while its kernel starts after.
    Filter ofKernels = query.filter;
    ofKernels.times.reset();
    std::vector<GpuStall> gaps;
    sweepGpus(capture.ranks[query.rank], progress, [&](const GpuStretch& stretch) {
        const SliceId next{query.rank, {true, stretch.stream, stretch.row}};
        if (stretch.state == GpuState::Idle && lengthOf(overlapOf(stretch.range, times)) > 0
            && slicePasses(capture, next, ofKernels))
            gaps.push_back({query.kind, next, timeline.onAxis(query.rank, stretch.range), lengthOf(stretch.range)});
    });
    return gaps;
}

std::vector<GpuStall> exposedOfRank(const Timeline& timeline, const StallQuery& query)
{
    const std::vector<Collective>& calls = timeline.capture().ranks[query.rank].collectives.calls;
    std::map<EventPlace, Nanos> byWork; // the calls of a batch share a kernel
    for (std::uint32_t index = 0; index < calls.size(); ++index) {
        if (const std::optional<Nanos> exposed = timeline.job()->exposedOf({query.rank, index}))
            byWork[*calls[index].work] += *exposed;
    }
    std::vector<GpuStall> stalls;
    for (const auto& [place, exposed] : byWork) {
        const SliceId work{query.rank, place};
        if (exposed > 0 && slicePasses(timeline.capture(), work, query.filter))
            stalls.push_back({query.kind, work, timeline.rangeOf(work), exposed});
    }
    return stalls;
}

} // namespace

std::optional<GpuStall> nextStall(const Timeline& timeline, const StallQuery& query, const Progress& progress)
{
    if (!timeline.capture().ranks[query.rank].format.holdsAllWork)
        return std::nullopt;
    std::vector<GpuStall> stalls =
        query.kind == StallKind::Gap ? gapsOfRank(timeline, query, progress) : exposedOfRank(timeline, query);
    if (stalls.empty())
        return std::nullopt;
    const Nanos shortest = std::min(query.shortest, std::ranges::max(stalls, {}, &GpuStall::lost).lost / 2);
    std::erase_if(stalls, [&](const GpuStall& stall) { return stall.lost < shortest; });
    const auto orderOf = [](const GpuStall& stall) { return std::pair(stall.range.start, stall.slice.place); };
    std::ranges::sort(stalls, {}, orderOf);
    const auto here = query.from ? orderOf(*query.from) : std::pair(query.time, EventPlace());
    const auto after = query.from && query.forwards ? std::ranges::upper_bound(stalls, here, {}, orderOf)
                                                    : std::ranges::lower_bound(stalls, here, {}, orderOf);
    const auto passed = static_cast<std::size_t>(after - stalls.begin());
    const std::size_t index = (query.forwards ? passed : passed + stalls.size() - 1) % stalls.size();
    GpuStall stall = stalls[index];
    stall.number = index + 1;
    stall.count = stalls.size();
    stall.shortest = shortest;
    return stall;
}

std::string describeStall(const GpuStall& stall)
{
    const std::string lost = formatTime(stall.lost);
    return stall.kind == StallKind::Gap ? "GPU idle for " + lost : lost + " exposed";
}

} // namespace ringfire
