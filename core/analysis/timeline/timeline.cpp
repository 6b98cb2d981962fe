#include "core/analysis/timeline/timeline.h"

#include "core/analysis/metrics/step_spans.h"
#include "core/base/parallel.h"
#include "core/base/time_range.h"

#include <map>

namespace ringfire {

Timeline::Timeline(std::shared_ptr<const JobAnalysis> job, bool alignClocks, const Progress& progress,
                   const Timeline* earlier)
    : m_job(std::move(job))
    , m_tracks(earlier && earlier->m_job->capture == m_job->capture
                   ? earlier->m_tracks
                   : std::make_shared<const std::vector<RankTracks>>(tracksOfRanks(capture(), progress)))
    , m_alignsClocks(alignClocks)
{
    for (const ClockError& error : m_job->matching.clocks.errors)
        m_offsets.push_back(error.offset);
    placeRanks();
    gatherSteps(progress);
}

void Timeline::placeRanks()
{

    std::map<std::uint32_t, TimeRange> extents; // of the ranks that have events, by their own clocks
    for (std::uint32_t rank = 0; rank < capture().ranks.size(); ++rank) {
        m_shifts.push_back(capture().ranks[rank].clockBase - (m_alignsClocks ? m_offsets[rank] : 0));
        if (const std::optional<TimeRange>& extent = tracksOf(rank).extent)
            extents[rank] = *extent;
    }
    const auto startOf = [&](const auto& entry) { return onAxis(entry.first, entry.second).start; };
    const bool anyDated =
        std::ranges::any_of(extents, [&](const auto& entry) { return startOf(entry) > kSeptember2001; });
    Nanos origin = extents.empty() ? 0 : INT64_MAX;
    for (const auto& entry : extents) {
        if (anyDated && startOf(entry) <= kSeptember2001)
            m_undated.push_back(entry.first);
        else
            origin = std::min(origin, startOf(entry));
    }
    for (Nanos& shift : m_shifts)
        shift -= origin;
    for (const std::uint32_t rank : m_undated)
        m_shifts[rank] -= onAxis(rank, extents[rank]).start;
    for (const auto& [rank, extent] : extents)
        m_length = std::max(m_length, onAxis(rank, extent).end);
}

std::vector<JobStep> Timeline::stepsOfRank(std::uint32_t rank, const Progress& progress) const
{
    const Rank& own = capture().ranks[rank];
    if (!tracksOf(rank).extent)
        return {};
    std::map<std::int64_t, Nanos> finishes;
    for (const StepSpan& span : stepSpansOf(own, progress))
        finishes[span.number] = span.finish;
    const std::map<std::int64_t, TimeRange> ranges = rangesByStep(capture(), m_job->matching.clocks, rank, progress);
    std::vector<JobStep> steps;
    for (const Step& step : own.steps) {
        const Nanos finish = finishes.try_emplace(step.number, step.range.end).first->second;
        JobStep& added = steps.emplace_back(
            JobStep{step.number, onAxis(rank, step.range), onAxis(rank, {step.range.start, finish}).end});
        added.inferred = own.hasInferredSteps();
        // Between the replays of a benchmark lies work that belongs to neither.
        if (!own.format.holdsAllWork)
            added.time = lengthOf(step.range);
        else if (const auto ran = ranges.find(step.number); ran != ranges.end())
            added.time = lengthOf(ran->second);
    }
    return steps;
}

void Timeline::gatherSteps(const Progress& progress)
{
    m_rankSteps.resize(capture().ranks.size());
    parallelFor(m_rankSteps.size(), usableCores(),
                [&](std::size_t rank) { m_rankSteps[rank] = stepsOfRank(static_cast<std::uint32_t>(rank), progress); });
    std::map<std::int64_t, JobStep> steps;
    for (const std::vector<JobStep>& ofRank : m_rankSteps) {
        for (const JobStep& own : ofRank) {
            JobStep& step = steps.try_emplace(own.number, own).first->second;
            step.range = {std::min(step.range.start, own.range.start), std::max(step.range.end, own.range.end)};
            step.finish = std::max(step.finish, own.finish);
            step.time = std::max(step.time, own.time);
        }
    }
    if (capture().ranks.size() > 1 && capture().ranks[0].format.holdsAllWork) {
        const std::map<std::int64_t, TimeRange> ranges = rangesByStep(capture(), m_job->matching.clocks, {}, progress);
        for (auto& [number, step] : steps) {
            const auto ran = ranges.find(number);
            step.time = ran == ranges.end() ? std::nullopt : std::optional(lengthOf(ran->second));
        }
    }
    m_steps.reserve(steps.size());
    for (const auto& [number, step] : steps)
        m_steps.push_back(step);
    std::ranges::stable_sort(m_steps, {}, [](const JobStep& step) { return step.range.start; });
}

Nanos Timeline::gainedAt(std::uint32_t rank, Nanos own) const
{
    if (!m_alignsClocks)
        return 0;
    return m_job->matching.clocks.errorAt(rank, capture().ranks[rank].clockBase + own) - m_offsets[rank];
}

TimeRange Timeline::onAxis(std::uint32_t rank, TimeRange own) const
{
    return {own.start + m_shifts[rank] - gainedAt(rank, own.start), own.end + m_shifts[rank] - gainedAt(rank, own.end)};
}

std::vector<Nanos> Timeline::shiftsAt(Nanos time) const
{
    std::vector<Nanos> shifts = m_shifts;
    for (std::uint32_t rank = 0; rank < shifts.size(); ++rank)
        shifts[rank] -= gainedAt(rank, time - m_shifts[rank]);
    return shifts;
}

TimeSelection Timeline::selectionOf(TimeRange range) const
{
    return {range, shiftsAt(range.start + lengthOf(range) / 2)};
}

std::uint32_t Timeline::trackNumber(SliceId slice) const
{
    return slice.place.track + (slice.place.onGpu ? 0 : capture().ranks[slice.rank].streams.size());
}

SliceId Timeline::sliceAt(std::uint32_t rank, std::uint32_t track, std::uint32_t row) const
{
    if (const auto& annotations = tracksOf(rank).tracks[track].annotations)
        return {rank, annotations->sources[row]};
    const auto streams = static_cast<std::uint32_t>(capture().ranks[rank].streams.size());
    return {rank, {track < streams, track < streams ? track : track - streams, row}};
}

TimeRange Timeline::rangeOf(SliceId slice) const
{
    const Track& track = trackOf(slice);
    return onAxis(slice.rank, {track.starts[slice.place.row], track.ends[slice.place.row]});
}

Columns Timeline::onRank(std::uint32_t rank, Columns columns) const
{
    columns.from -= m_shifts[rank];
    columns.from += gainedAt(rank, columns.from);
    if (m_alignsClocks)
        columns.width *= 1 + m_job->matching.clocks.errors[rank].drift;
    return columns;
}

void Timeline::sampleRank(std::uint32_t rank, const Columns& columns, std::span<SliceCell> work,
                          std::span<SliceCell> collectives) const
{
    const std::vector<GpuTrack>& streams = capture().ranks[rank].streams;
    const Columns own = onRank(rank, columns);
    if (streams.empty()) {
        const RankTracks& threads = tracksOf(rank);
        for (auto number = threads.order.rbegin(); number != threads.order.rend(); ++number) {
            const TimelineTrack& thread = threads.tracks[*number];
            thread.index.sampleFlat(own, thread.title.role == TrackRole::Worker ? collectives : work);
        }
        return;
    }
    std::vector<SliceCell> cells(work.size());
    for (std::uint32_t track = 0; track < streams.size(); ++track) {
        index(rank, track).sampleFlat(own, cells);
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (cells[column].isEmpty())
                continue;
            const SliceCell cell = std::exchange(cells[column], {});
            const GpuWork kind = streams[track].works[cell.row];
            if (kind == GpuWork::Communication)
                collectives[column] = cell;
            else if (kind == GpuWork::Compute || work[column].isEmpty())
                work[column] = cell;
        }
    }
}

} // namespace ringfire
