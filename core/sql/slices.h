#pragma once

#include "core/base/progress.h"
#include "core/model/capture.h"

namespace ringfire {

constexpr std::uint32_t kNoSlice = UINT32_MAX;

/// A thread or a stream.
struct SliceTrack {
    const Rank* rank = nullptr;
    const Track* events = nullptr;
    std::uint32_t id = 0;
    std::uint32_t rankIndex = 0;
    EventPlace start; ///< of its first row
};

/// A timed event, found by its id.
struct FoundSlice {
    const SliceTrack& track;
    std::uint32_t row = 0;

    [[nodiscard]] const Rank& rank() const { return *track.rank; }
    [[nodiscard]] EventPlace place() const { return {track.start.onGpu, track.start.track, row}; }
    [[nodiscard]] Nanos start() const { return track.events->starts[row]; }
    [[nodiscard]] Nanos duration() const { return track.events->ends[row] - start(); }
    [[nodiscard]] NodeId node() const { return track.events->nodes[row]; }
    [[nodiscard]] std::optional<EventPlace> launch() const
    {
        return track.start.onGpu ? rank().launchOf(place()) : std::nullopt;
    }
};

/// Numbers the timed events of a capture from 0: rank by rank, its threads and then its streams, row by row. Immutable.
class Slices {
public:
    /// Throws an Error if the events of some rank were dropped.
    explicit Slices(std::shared_ptr<const Capture> capture);

    [[nodiscard]] const Capture& capture() const { return *m_capture; }
    [[nodiscard]] std::uint32_t size() const { return m_firstIds.back(); }
    [[nodiscard]] const std::vector<SliceTrack>& tracks() const { return m_tracks; }

    [[nodiscard]] FoundSlice operator[](std::uint32_t id) const
    {
        const auto after = std::upper_bound(m_firstIds.begin(), m_firstIds.end(), id);
        return {m_tracks[static_cast<std::size_t>(after - m_firstIds.begin()) - 1], id - after[-1]};
    }
    [[nodiscard]] std::uint32_t idOf(std::uint32_t rank, EventPlace place) const;
    [[nodiscard]] FrameId frameOf(const FoundSlice& slice) const { return m_capture->tree.frame(slice.node()); }

private:
    std::shared_ptr<const Capture> m_capture;
    std::vector<SliceTrack> m_tracks;
    std::vector<std::uint32_t> m_firstIds{0}; ///< by track, and one more
    std::vector<std::uint32_t> m_firstTracks; ///< by rank
};

/// By slice. A slice's descendants are the run of deeper ones that follows it. GPU work has no parent.
struct SliceNesting {
    SliceNesting(const Slices& slices, const Progress& progress);

    std::vector<std::uint32_t> parents; ///< or kNoSlice
    std::vector<std::uint32_t> depths;
};

/// By slice: the time in which it is the innermost of its thread. GPU work has all its time.
std::vector<Nanos> selfTimesOf(const Slices& slices, const Progress& progress);

/// By slice: for GPU work, the innermost operator around its launch, and else kNoSlice.
std::vector<std::uint32_t> operatorSlicesOf(const Slices& slices, const SliceNesting& nesting,
                                            const Progress& progress);

} // namespace ringfire
