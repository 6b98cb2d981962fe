#include "core/sql/slices.h"

#include "core/analysis/metrics/self_time.h"
#include "core/analysis/operators/operator_calls.h"
#include "core/base/limits.h"

namespace ringfire {

Slices::Slices(std::shared_ptr<const Capture> capture)
    : m_capture(std::move(capture))
{
    constexpr Limit kSlices{"slices for SQL", 4'000'000'000};
    for (const Rank& rank : m_capture->ranks) {
        if (rank.digest)
            throw Error(rank.label() + ": its events were not kept, so SQL cannot read them. Open its trace");
        const auto rankIndex = static_cast<std::uint32_t>(m_firstTracks.size());
        m_firstTracks.push_back(static_cast<std::uint32_t>(m_tracks.size()));
        for (const bool onGpu : {false, true}) {
            const std::size_t count = onGpu ? rank.streams.size() : rank.threads.size();
            for (EventPlace start{onGpu}; start.track < count; ++start.track) {
                const Track& events = rank.trackOf(start);
                kSlices.check(size() + events.starts.size());
                m_tracks.push_back({&rank, &events, static_cast<std::uint32_t>(m_tracks.size()), rankIndex, start});
                m_firstIds.push_back(static_cast<std::uint32_t>(size() + events.starts.size()));
            }
        }
    }
}

std::uint32_t Slices::idOf(std::uint32_t rank, EventPlace place) const
{
    const std::size_t threadsBefore = place.onGpu ? m_capture->ranks[rank].threads.size() : 0;
    return m_firstIds[m_firstTracks[rank] + threadsBefore + place.track] + place.row;
}

SliceNesting::SliceNesting(const Slices& slices, const Progress& progress)
    : parents(slices.size(), kNoSlice)
    , depths(slices.size())
{
    const Capture& capture = slices.capture();
    for (const SliceTrack& track : slices.tracks()) {
        if (track.start.onGpu)
            continue;
        const Track& thread = *track.events;
        const std::uint32_t first = slices.idOf(track.rankIndex, track.start);
        std::vector<std::uint32_t> open;
        for (std::uint32_t row = 0; row < thread.starts.size(); ++row) {
            progress.throwIfCancelled(row);
            // As in the call tree, a call of the runtime belongs where it starts: another clock times its end.
            const FrameKind kind = capture.frames.rows()[toIndex(capture.tree.frame(thread.nodes[row]))].kind;
            const Nanos end = kind == FrameKind::Runtime ? thread.starts[row] : thread.ends[row];
            while (!open.empty() && thread.ends[open.back()] < std::max(end, thread.starts[row] + 1))
                open.pop_back();
            parents[first + row] = open.empty() ? kNoSlice : first + open.back();
            depths[first + row] = static_cast<std::uint32_t>(open.size());
            open.push_back(row);
        }
    }
}

std::vector<Nanos> selfTimesOf(const Slices& slices, const Progress& progress)
{
    constexpr std::array<TimeRange, 1> kAllTime{{{INT64_MIN, INT64_MAX}}};
    std::vector<Nanos> times;
    times.reserve(slices.size());
    for (const SliceTrack& track : slices.tracks()) {
        const Track& events = *track.events;
        std::vector<Weight> own(events.starts.size());
        if (track.start.onGpu) {
            std::ranges::transform(events.ends, events.starts, own.begin(), std::minus());
        } else {
            // With a node for each row, the weights of the nodes are those of the rows.
            Track apart{.starts = events.starts, .ends = events.ends};
            for (std::size_t row = 0; row < own.size(); ++row)
                apart.nodes.push_back(toId<NodeId>(row));
            accumulateSelfTime(apart, kAllTime, progress, own);
        }
        times.insert(times.end(), own.begin(), own.end());
    }
    return times;
}

std::vector<std::uint32_t> operatorSlicesOf(const Slices& slices, const SliceNesting& nesting, const Progress& progress)
{
    const Capture& capture = slices.capture();
    const StackOwners owners(capture, progress);
    std::vector<std::uint32_t> operators(slices.size(), kNoSlice);
    for (std::uint32_t id = 0; id < slices.size(); ++id) {
        progress.throwIfCancelled(id);
        const FoundSlice work = slices[id];
        const std::optional<EventPlace> launch = work.launch();
        if (!launch)
            continue;
        const NodeId owner = owners.operators[toIndex(work.node())];
        if (owner == kRootNode || owners.isInGraph[toIndex(owner)])
            continue;
        std::uint32_t caller = slices.idOf(work.track.rankIndex, *launch);
        while (caller != kNoSlice && slices.frameOf(slices[caller]) != capture.tree.frame(owner))
            caller = nesting.parents[caller];
        operators[id] = caller;
    }
    return operators;
}

} // namespace ringfire
