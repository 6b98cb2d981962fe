#include "core/analysis/timeline/rank_tracks.h"

#include "core/base/parallel.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

namespace ringfire {
namespace {

const Track& trackNumbered(const Rank& rank, std::size_t track)
{
    return track < rank.streams.size() ? rank.streams[track] : rank.threads[track - rank.streams.size()];
}

TrackIndex::Lanes lanesOf(const Rank& rank, std::size_t track)
{
    if (!rank.format.holdsAllWork)
        return TrackIndex::Lanes::Chained;
    return track < rank.streams.size() ? TrackIndex::Lanes::Packed : TrackIndex::Lanes::Nested;
}

/// Names a rank's streams and threads, adds the tracks that are worked out from them, and puts all in order.
class TrackArranger {
public:
    TrackArranger(const Rank& rank, RankTracks& own, const Progress& progress)
        : m_rank(rank)
        , m_own(own)
        , m_progress(progress)
    {
    }

    void run(const TrackRoles& roles, const std::vector<std::uint8_t>& annotationMarks)
    {
        const std::vector<TrackTitle> titles = roles.titlesOf(m_rank, m_progress);
        describe(titles);
        // It is not in view, but the axis is to be the same once it is.
        if (m_rank.digest)
            m_own.extent = m_rank.span();
        if (!m_own.extent || m_rank.digest)
            return;
        std::vector<std::uint32_t> order(titles.size());
        std::iota(order.begin(), order.end(), 0);
        std::map<GpuKey, std::vector<std::uint32_t>> gpus;
        for (std::uint32_t stream = 0; stream < m_rank.streams.size(); ++stream)
            gpus[m_rank.streams[stream].gpu()].push_back(stream);
        if (!gpus.empty()) {
            const AnnotationProjector projector(m_rank, std::span(titles).subspan(m_rank.streams.size()),
                                                annotationMarks, m_progress);
            for (const auto& [gpu, streams] : gpus)
                addGpu(gpu, sorted(streams), projector, gpus.size() > 1);
        }
        for (const DeviceMemory& device : m_rank.memory.devices)
            addMemory(device);
        for (const std::uint32_t thread : sorted({order.begin() + std::ssize(m_rank.streams), order.end()}))
            m_own.order.push_back(thread);
        makeKeysUnique();
    }

private:
    void describe(const std::vector<TrackTitle>& titles)
    {
        for (std::size_t number = 0; number < titles.size(); ++number) {
            TimelineTrack& track = m_own.tracks[number];
            const Track& events = trackNumbered(m_rank, number);
            track.title = titles[number];
            track.key = events.label;
            track.about = fmt::format("{} on {}.", formatCount(events.starts.size(), "slice"),
                                      events.givenName.empty() ? events.label : events.givenName);
            if (track.index.laneCount() == 0)
                continue;
            const TimeRange extent = track.index.extent();
            const TimeRange before = m_own.extent.value_or(extent);
            m_own.extent = {std::min(before.start, extent.start), std::max(before.end, extent.end)};
        }
    }

    /// Of the compute streams among some tracks, those that run more than a few stray kernels.
    [[nodiscard]] std::set<std::uint32_t> busyAmong(const std::vector<std::uint32_t>& tracks) const
    {
        constexpr std::size_t kTimesFewerThanTheBusiest = 5;
        const auto computed = [&](std::uint32_t track) {
            return m_own.tracks[track].title.role == TrackRole::Compute ? m_rank.streams[track].starts.size() : 0;
        };
        const std::size_t most = tracks.empty() ? 0 : computed(std::ranges::max(tracks, {}, computed));
        std::set<std::uint32_t> busy;
        for (const std::uint32_t track : tracks) {
            if (computed(track) > most / kTimesFewerThanTheBusiest)
                busy.insert(track);
        }
        return busy;
    }

    /// In the file's order if it has one. Otherwise by role, with stray compute streams and unknown threads last.
    [[nodiscard]] std::vector<std::uint32_t> sorted(std::vector<std::uint32_t> tracks) const
    {
        const std::set<std::uint32_t> busy = busyAmong(tracks);
        std::ranges::stable_sort(tracks, naturalLess, [&](std::uint32_t track) -> std::string_view {
            return trackNumbered(m_rank, track).label;
        });
        std::ranges::stable_sort(tracks, {}, [&](std::uint32_t track) {
            const Track& events = trackNumbered(m_rank, track);
            const TrackRole role = m_own.tracks[track].title.role;
            const bool goesBySize = role == TrackRole::Compute || role == TrackRole::Other;
            const bool isStray = role == TrackRole::Compute && !busy.contains(track);
            return std::tuple(events.sortIndex.value_or(INT64_MAX), isStray ? TrackRole::Other : role,
                              goesBySize ? -std::ssize(events.starts) : 0);
        });
        return tracks;
    }

    void add(TimelineTrack track)
    {
        m_own.order.push_back(static_cast<std::uint32_t>(m_own.tracks.size()));
        m_own.tracks.push_back(std::move(track));
    }

    void addGpu(GpuKey gpu, const std::vector<std::uint32_t>& streams, const AnnotationProjector& projector,
                bool isOneOfSeveral)
    {
        const std::set<std::uint32_t> busy = busyAmong(streams);
        for (const std::uint32_t stream : streams) {
            if (busy.contains(stream))
                addAnnotations(stream, projector);
            m_own.order.push_back(stream);
        }
        if (std::optional<Counter> depth = queueDepthOf(m_rank, gpu, *m_own.extent, m_progress))
            add({.title = {.name = "Queue depth", .detail = isOneOfSeveral ? fmt::format("GPU {}", gpu.second) : ""},
                 .key = fmt::format("queue depth of GPU {}", gpu.second),
                 .about = "GPU work that has been launched and has not yet started. Near zero, the GPU waits for the "
                          "CPU. Work whose launch is not recorded is left out.",
                 .counter = std::move(depth)});
    }

    void addAnnotations(std::uint32_t stream, const AnnotationProjector& projector)
    {
        auto annotations = std::make_unique<const GpuAnnotations>(projector.onto(m_rank.streams[stream], m_progress));
        if (annotations->sources.empty())
            return;
        TrackIndex index(annotations->slices, TrackIndex::Lanes::Nested,
                         static_cast<std::uint32_t>(m_own.tracks.size()), m_progress);
        add({.title = {.name = "Annotations", .detail = m_own.tracks[stream].title.detail},
             .key = "annotations of " + m_rank.streams[stream].label,
             .about = "Annotations and modules as this stream ran them: each from the first work that was launched "
                      "within it to the last.",
             .index = std::move(index),
             .annotations = std::move(annotations)});
    }

    void addMemory(const DeviceMemory& device)
    {
        std::optional<Counter> live = liveBytesOf(device, *m_own.extent);
        // A job on GPUs keeps a few scalars on the host.
        constexpr Bytes kLeastBesideAGpu = 1 << 20;
        const bool isBesideAGpu = device.number == kCpuDevice && !m_rank.streams.empty();
        if (!live || live->peak() < (isBesideAGpu ? kLeastBesideAGpu : 1))
            return;
        add({.title = {.name = "Memory", .detail = deviceLabel(device.number)},
             .key = "memory of " + deviceLabel(device.number),
             .about = device.staticBytes ? "Live bytes, from the snapshot's history."
                                         : "Live bytes, from the trace's memory events.",
             .counter = std::move(live)});
    }

    void makeKeysUnique()
    {
        std::map<std::string, int> seen;
        for (TimelineTrack& track : m_own.tracks) {
            if (const int copy = ++seen[track.key]; copy > 1)
                track.key += fmt::format(" ({})", copy);
        }
    }

    const Rank& m_rank;
    RankTracks& m_own;
    const Progress& m_progress;
};

} // namespace

std::vector<RankTracks> tracksOfRanks(const Capture& capture, const Progress& progress)
{
    std::vector<RankTracks> ranks(capture.ranks.size());
    std::vector<std::pair<std::uint32_t, std::uint32_t>> tracks;
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
        ranks[rank].tracks.resize(capture.ranks[rank].streams.size() + capture.ranks[rank].threads.size());
        for (std::uint32_t track = 0; track < ranks[rank].tracks.size(); ++track)
            tracks.emplace_back(rank, track);
    }
    parallelFor(tracks.size(), usableCores(), [&](std::size_t i) {
        const auto [index, track] = tracks[i];
        const Rank& rank = capture.ranks[index];
        ranks[index].tracks[track].index =
            TrackIndex(trackNumbered(rank, track), lanesOf(rank, track), track, progress);
    });
    const TrackRoles roles(capture, progress);
    const std::vector<std::uint8_t> annotationMarks = markAnnotations(capture);
    parallelFor(ranks.size(), usableCores(), [&](std::size_t rank) {
        TrackArranger(capture.ranks[rank], ranks[rank], progress).run(roles, annotationMarks);
    });
    return ranks;
}

} // namespace ringfire
