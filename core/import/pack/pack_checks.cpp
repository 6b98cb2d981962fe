#include "core/import/pack/pack_checks.h"

#include "core/import/pack/section.h"
#include "core/model/flight.h"

#include <algorithm>

namespace ringfire::pack {
namespace {

/// The difference of two such times still fits.
constexpr Nanos kFarthestPackedTime = Nanos{1} << 62;

bool isSoundRange(TimeRange range)
{
    return -kFarthestPackedTime < range.start && range.start <= range.end && range.end < kFarthestPackedTime;
}

void checkTrack(const Track& track, std::size_t rows)
{
    expectOfPack(track.nodes.size() == rows && (track.args.empty() || track.args.size() == rows),
                 "a track's columns differ in length");
    bool isSound = true;
    for (std::size_t row = 0; row < rows; ++row)
        isSound &= isSoundRange({track.starts[row], track.ends[row]});
    expectOfPack(isSound && std::ranges::is_sorted(track.starts), "the times of a track are out of order");
}

bool holdsEvent(const Rank& rank, EventPlace place)
{
    const std::size_t tracks = place.onGpu ? rank.streams.size() : rank.threads.size();
    return place.track < tracks && place.row < rank.trackOf(place).starts.size();
}

void checkStream(const Rank& rank, const GpuTrack& stream)
{
    const std::size_t rows = stream.starts.size();
    checkTrack(stream, rows);
    for (const std::size_t size :
         {stream.works.size(), stream.launchTimes.size(), stream.launchThreads.size(), stream.launchRows.size()})
        expectOfPack(size == rows, "a stream's columns differ in length");
    bool hasLaunches = true;
    for (std::size_t row = 0; row < rows; ++row) {
        const EventPlace launch{false, stream.launchThreads[row], stream.launchRows[row]};
        hasLaunches &= launch.track == GpuTrack::kNoThread || holdsEvent(rank, launch);
        hasLaunches &= isSoundRange({stream.launchTimes[row], stream.launchTimes[row]});
    }
    expectOfPack(hasLaunches, "GPU work has a launch that is not there");
}

void checkDevice(const RankMemory& memory, const DeviceMemory& device)
{
    const std::size_t moments = device.live.size();
    expectOfPack(device.peak < moments && device.dynamicPeak < moments, "a device has no such peak");
    expectOfPack(device.times.empty() || (device.times.size() == moments && std::ranges::is_sorted(device.times)),
                 "the times of a device are out of order");
    const auto isSound = [&](const Lease& lease) {
        return lease.size >= 0 && lease.start < moments && lease.start <= lease.end
            && (lease.end == kNever || lease.end < moments);
    };
    const auto hasContext = [&](const Allocation& own) { return own.context < memory.contexts.size(); };
    expectOfPack(std::ranges::all_of(device.allocations, isSound) && std::ranges::all_of(device.allocations, hasContext)
                     && std::ranges::is_sorted(device.allocations, {}, &Lease::start)
                     && std::ranges::all_of(device.segments, isSound),
                 "an allocation lies outside its history");
    const auto isInHistory = [&](const auto& event) { return event.moment < moments; };
    expectOfPack(std::ranges::all_of(device.ooms, isInHistory) && std::ranges::all_of(device.reserved, isInHistory),
                 "a memory event lies outside its history");
}

void checkMemory(const RankMemory& memory)
{
    for (std::size_t site = 0; site < memory.sites.size(); ++site)
        expectOfPack(toIndex(memory.sites[site].parent) < std::max<std::size_t>(site, 1), "a site has no caller");
    expectOfPack(memory.devices.empty() || !memory.sites.empty(), "a device has no sites");
    for (const DeviceMemory& device : memory.devices)
        checkDevice(memory, device);
}

void checkFlight(const FlightRecord& record)
{
    const auto hasGroup = [&](const FlightCall& call) { return call.group < record.groups.size(); };
    expectOfPack(std::ranges::all_of(record.calls, hasGroup), "a dump's call has no group");
    for (const FlightParts& parts : record.parts) {
        for (const FlightCall& call : parts.calls)
            expectOfPack(hasGroup(call) && !call.parts, "a coalesced call is out of order");
    }
}

void checkDigest(const RankDigest& digest, std::size_t calls)
{
    expectOfPack(digest.breakdown && digest.breakdown->exposedByCall.size() == calls && digest.held.size() == calls,
                 "a digest lacks some collectives");
    expectOfPack(isSoundRange(digest.cpuSpan.value_or(TimeRange()))
                     && isSoundRange(digest.gpuSpan.value_or(TimeRange())),
                 "the times of a digest are out of order");
}

} // namespace

void checkHead(const ImportedFile& file)
{
    const Rank& rank = file.rank;
    expectOfPack(rank.number.value_or(0) >= 0 && file.worldSize.value_or(0) >= 0 && file.numberInName.value_or(0) >= 0,
                 "a rank is negative");
    expectOfPack(file.log || rank.format.evidence < Evidence::Log, "a log has no records");
    expectOfPack(rank.flight || file.log || rank.format.evidence != Evidence::Dump, "a dump has no records");
    expectOfPack(std::ranges::all_of(rank.steps, isSoundRange, &Step::range), "a step's times are out of order");
    for (const Collective& call : rank.collectives.calls)
        expectOfPack(call.group < rank.collectives.groups.size(), "a collective has no group");
    checkMemory(rank.memory);
    if (rank.flight)
        checkFlight(*rank.flight);
    if (rank.digest)
        checkDigest(*rank.digest, rank.collectives.calls.size());
}

void checkEvents(const Rank& events, const RankCollectives& collectives)
{
    expectOfPack(!events.argsPool.rows.empty(), "there are no arguments");
    for (const Track& thread : events.threads)
        checkTrack(thread, thread.starts.size());
    for (const GpuTrack& stream : events.streams)
        checkStream(events, stream);
    const auto isThere = [&](std::optional<EventPlace> place) { return !place || holdsEvent(events, *place); };
    for (const Edge& edge : events.edges)
        expectOfPack(isThere(edge.from) && isThere(edge.to), "a wait is for an event that is not there");
    for (const BackwardLink& link : events.backwardLinks)
        expectOfPack(link.thread < events.threads.size(), "a backward link has no thread");
    const auto isKernel = [&](EventPlace place) { return place.onGpu && holdsEvent(events, place); };
    for (const Collective& call : collectives.calls) {
        expectOfPack(isThere(call.call) && !(call.call && call.call->onGpu) && isThere(call.work)
                         && std::ranges::all_of(call.otherKernels, isKernel),
                     "a collective has an event that is not there");
    }
}

} // namespace ringfire::pack
