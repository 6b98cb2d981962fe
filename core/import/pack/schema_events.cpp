#include "core/import/pack/schema.h"

namespace ringfire::pack {

void describe(const Rows<TimeRange>& rows)
{
    transferFields(rows, field("start", &TimeRange::start), field("end", &TimeRange::end));
}

void describe(const Rows<EventPlace>& rows)
{
    transferFields(rows, field("on_gpu", &EventPlace::onGpu), field("track", &EventPlace::track),
                   field("row", &EventPlace::row));
}

void describe(const Rows<EventArgs>& rows)
{
    transferFields(rows, field("shapes", &EventArgs::shapes), field("types", &EventArgs::types),
                   field("strides", &EventArgs::strides), field("concrete_inputs", &EventArgs::concreteInputs),
                   field("continues_operator", &EventArgs::continuesOperator), field("grid", &EventArgs::grid),
                   field("block", &EventArgs::block), field("registers", &EventArgs::registers),
                   field("shared_memory", &EventArgs::sharedMemory), field("bytes", &EventArgs::bytes),
                   field("stated_flops", &EventArgs::statedFlops), field("stated_bytes", &EventArgs::statedBytes));
}

void describe(const Rows<ArgsPool>& rows)
{
    transferFields(rows, field("text", &ArgsPool::text), field("rows", &ArgsPool::rows));
    rows.section.setIdCount<ArgsId>(rows.rows.at(0)->rows.size());
}

void describe(const Rows<Edge>& rows)
{
    transferFields(rows, field("from", &Edge::from), field("to", &Edge::to), field("kind", &Edge::kind),
                   field("inferred", &Edge::inferred));
}

void describe(const Rows<BackwardLink>& rows)
{
    transferFields(rows, field("thread", &BackwardLink::thread), field("range", &BackwardLink::range),
                   field("backward", &BackwardLink::backward), field("forward", &BackwardLink::forward));
}

namespace {

/// Durations are far smaller numbers than ends.
void transferDurations(const Rows<Track>& tracks)
{
    const auto save = [](const Track& track) {
        std::vector<Nanos> durations(track.ends.size());
        std::ranges::transform(track.ends, track.starts, durations.begin(), std::minus());
        return durations;
    };
    const auto load = [](std::vector<Nanos> durations, Track& track) {
        expectOfPack(durations.size() == track.starts.size(), "a track's columns differ in length");
        bool allFit = true;
        for (std::size_t row = 0; row < durations.size(); ++row)
            allFit &= !__builtin_add_overflow(track.starts[row], durations[row], &durations[row]);
        expectOfPack(allFit, "an event ends past all time");
        track.ends = std::move(durations);
    };
    transferAs<std::vector<Nanos>>(tracks, "durations", save, load);
}

template <typename Kind>
Rows<Kind> transferTrackColumns(Section& section, const std::string& name, std::vector<Kind>& tracks)
{
    Rows<Kind> rows{section, name, {}};
    for (Kind& track : tracks)
        rows.rows.push_back(&track);
    field("starts", &Track::starts).transferIn(rows);
    transferDurations({section, name, {rows.rows.begin(), rows.rows.end()}});
    field("nodes", &Track::nodes).transferIn(rows);
    field("args", &Track::args).transferIn(rows);
    return rows;
}

} // namespace

void transferEvents(Section& section, Rank& rank)
{
    transfer(section, "args", rank.argsPool);
    transferTrackColumns(section, "threads", rank.threads);
    const Rows<GpuTrack> streams = transferTrackColumns(section, "streams", rank.streams);
    field("works", &GpuTrack::works).transferIn(streams);
    field("launch_times", &GpuTrack::launchTimes).transferIn(streams);
    field("launch_threads", &GpuTrack::launchThreads).transferIn(streams);
    field("launch_rows", &GpuTrack::launchRows).transferIn(streams);
    transfer(section, "edges", rank.edges);
    transfer(section, "backward_links", rank.backwardLinks);
}

} // namespace ringfire::pack
