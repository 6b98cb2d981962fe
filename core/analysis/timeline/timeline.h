#pragma once

#include "core/analysis/job/job_analysis.h"
#include "core/analysis/timeline/rank_tracks.h"

namespace ringfire {

/// One timed event of a capture.
struct SliceId {
    std::uint32_t rank = 0; ///< index into Capture::ranks
    EventPlace place;
    bool operator==(const SliceId&) const = default;
};

/// A step of the whole job or of one rank, on the shared axis.
struct JobStep {
    std::int64_t number = 0;
    TimeRange range; ///< from the first start of its slice to the last end
    Nanos finish = 0; ///< when the GPU work launched in it has ended too
    /// As stepTimeOf() counts it. Unknown for a stub, and for a step that some ranks lack.
    std::optional<Nanos> time;
    bool inferred = false;
};

/// The ranks of a job on one axis, which starts at 0 with the first event. Immutable.
class Timeline {
public:
    /// `earlier`, if of the same capture, lends its tracks.
    Timeline(std::shared_ptr<const JobAnalysis> job, bool alignClocks, const Progress& progress,
             const Timeline* earlier = nullptr);

    [[nodiscard]] const std::shared_ptr<const JobAnalysis>& job() const { return m_job; }
    [[nodiscard]] const Capture& capture() const { return *m_job->capture; }
    /// 0 if the capture has no timed events.
    [[nodiscard]] Nanos length() const { return m_length; }
    /// Of one rank or of all, by rising start.
    [[nodiscard]] const std::vector<JobStep>& steps(std::optional<std::size_t> rank = {}) const
    {
        return rank ? m_rankSteps[*rank] : m_steps;
    }

    /// By rank: what puts its own times on the axis, around some time of the axis. Only drift makes that time matter.
    [[nodiscard]] std::vector<Nanos> shiftsAt(Nanos time) const;
    /// A stretch of the axis as a filter.
    [[nodiscard]] TimeSelection selectionOf(TimeRange range) const;
    /// The offsets of the ranks' clocks, whether or not they have been taken off.
    [[nodiscard]] const std::vector<Nanos>& offsets() const { return m_offsets; }
    [[nodiscard]] bool alignsClocks() const { return m_alignsClocks; }
    /// Those whose times count from no known moment while others' do. They start with the axis.
    [[nodiscard]] const std::vector<std::uint32_t>& undatedRanks() const { return m_undated; }

    [[nodiscard]] const RankTracks& tracksOf(std::uint32_t rank) const { return (*m_tracks)[rank]; }
    [[nodiscard]] const TimelineTrack& trackAt(SliceId slice) const
    {
        return tracksOf(slice.rank).tracks[trackNumber(slice)];
    }
    [[nodiscard]] const TrackIndex& index(std::uint32_t rank, std::uint32_t track) const
    {
        return tracksOf(rank).tracks[track].index;
    }
    [[nodiscard]] const TrackIndex& indexOf(SliceId slice) const { return index(slice.rank, trackNumber(slice)); }
    [[nodiscard]] std::uint32_t trackNumber(SliceId slice) const;
    /// For a row of the annotations above a stream, the slice on a thread that it stands for.
    [[nodiscard]] SliceId sliceAt(std::uint32_t rank, std::uint32_t track, std::uint32_t row) const;
    [[nodiscard]] const Track& trackOf(SliceId slice) const { return capture().ranks[slice.rank].trackOf(slice.place); }
    [[nodiscard]] NodeId nodeOf(SliceId slice) const { return trackOf(slice).nodes[slice.place.row]; }
    [[nodiscard]] Frame frameOf(SliceId slice) const { return capture().frames[capture().tree.frame(nodeOf(slice))]; }
    /// On the axis.
    [[nodiscard]] TimeRange rangeOf(SliceId slice) const;
    [[nodiscard]] TimeRange onAxis(std::uint32_t rank, TimeRange own) const;

    /// Turns columns of the axis into a rank's own.
    [[nodiscard]] Columns onRank(std::uint32_t rank, Columns columns) const;
    /// A whole rank in two lines: what its GPUs or else its threads do, and the collectives that run meanwhile.
    void sampleRank(std::uint32_t rank, const Columns& columns, std::span<SliceCell> work,
                    std::span<SliceCell> collectives) const;

private:
    void placeRanks();
    [[nodiscard]] std::vector<JobStep> stepsOfRank(std::uint32_t rank, const Progress& progress) const;
    void gatherSteps(const Progress& progress);
    /// What a rank's clock has gained by drift at one of its own times.
    [[nodiscard]] Nanos gainedAt(std::uint32_t rank, Nanos own) const;

    std::shared_ptr<const JobAnalysis> m_job;
    std::shared_ptr<const std::vector<RankTracks>> m_tracks;
    bool m_alignsClocks;
    std::vector<Nanos> m_offsets;
    std::vector<Nanos> m_shifts; ///< without drift
    std::vector<std::uint32_t> m_undated;
    Nanos m_length = 0;
    std::vector<JobStep> m_steps;
    std::vector<std::vector<JobStep>> m_rankSteps;
};

} // namespace ringfire
