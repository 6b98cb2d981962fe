#include "core/import/graphs/graph_capture.h"
#include "core/import/logs/log_records.h"
#include "core/import/pack/schema.h"
#include "core/model/flight.h"

namespace ringfire::pack {

void describe(const Rows<Place>& rows)
{
    transferFields(rows, field("measure", &Place::measure), field("number", &Place::number));
}

void describe(const Rows<Problem>& rows)
{
    transferFields(rows, field("kind", &Problem::kind), field("file", &Problem::file), field("count", &Problem::count),
                   field("first", &Problem::first), field("example", &Problem::example));
}

void describe(const Rows<ProblemLog>& rows)
{
    const auto load = [](const std::vector<Problem>& problems, ProblemLog& log) {
        for (const Problem& problem : problems)
            log.report(problem.kind, problem.first, problem.example, problem.count);
    };
    transferAs<std::vector<Problem>>(rows, "", [](const ProblemLog& log) { return log.list(""); }, load);
}

/// transferEvents() has the columns.
void describe(const Rows<Track>& rows)
{
    transferFields(rows, field("label", &Track::label), apart(&Track::starts), apart(&Track::ends),
                   apart(&Track::nodes), apart(&Track::args), field("given_name", &Track::givenName),
                   field("sort_index", &Track::sortIndex));
}

void describe(const Rows<GpuTrack>& rows)
{
    transferFields(rows, BaseFields<Track>(), field("device", &GpuTrack::device), field("process", &GpuTrack::process),
                   apart(&GpuTrack::works), apart(&GpuTrack::launchTimes), apart(&GpuTrack::launchThreads),
                   apart(&GpuTrack::launchRows));
}

void describe(const Rows<Batch>& rows)
{
    transferFields(rows, field("phase", &Batch::phase), field("requests", &Batch::requests),
                   field("tokens", &Batch::tokens));
}

void describe(const Rows<Step>& rows)
{
    transferFields(rows, field("number", &Step::number), field("range", &Step::range), field("batch", &Step::batch));
}

void describe(const Rows<Format>& rows)
{
    transferFields(rows, field("name", &Format::name), field("evidence", &Format::evidence),
                   field("describes_collectives", &Format::describesCollectives),
                   field("holds_all_work", &Format::holdsAllWork), field("counts_processes", &Format::countsProcesses));
}

void describe(const Rows<Rank>& rows)
{
    transferFields(rows, field("number", &Rank::number), apart(&Rank::file), apart(&Rank::otherFiles),
                   field("host", &Rank::host), field("clock_base", &Rank::clockBase), field("gpu", &Rank::gpu),
                   field("threads", &Rank::threads), field("streams", &Rank::streams), field("steps", &Rank::steps),
                   field("samples", &Rank::samples), field("memory", &Rank::memory),
                   field("collectives", &Rank::collectives), apart(&Rank::arguments), apart(&Rank::flight),
                   apart(&Rank::backwardLinks), field("no_cpu_work", &Rank::noCpuWork), field("format", &Rank::format),
                   apart(&Rank::argsPool), apart(&Rank::edges), field("step_source", &Rank::stepSource),
                   field("step_frame", &Rank::stepFrame), field("had_graph_capture", &Rank::hadGraphCapture),
                   field("records_waits", &Rank::recordsWaits), field("digest", &Rank::digest));
    transferShared(rows.section, "flight", rows.rows.at(0)->flight);
}

void describe(const Rows<CapturedLaunch>& rows)
{
    transferFields(rows, field("kernel", &CapturedLaunch::kernel), field("stack", &CapturedLaunch::stack),
                   field("operator_args", &CapturedLaunch::operatorArgs),
                   field("operator_call", &CapturedLaunch::operatorCall));
}

void describe(const Rows<GraphRecording>& rows)
{
    transferFields(rows, field("launches", &GraphRecording::launches), field("tokens", &GraphRecording::tokens),
                   field("counts_requests", &GraphRecording::countsRequests), field("forks", &GraphRecording::forks));
}

void describe(const Rows<GraphCapture>& rows)
{
    transferFields(rows, apart(&GraphCapture::file), field("rank", &GraphCapture::rank),
                   field("frames", &GraphCapture::frames), field("stacks", &GraphCapture::stacks),
                   field("args", &GraphCapture::args), field("recordings", &GraphCapture::recordings));
}

void transferHead(Section& section, ImportedFile& file)
{
    using File = ImportedFile;
    // The loader sets the fields that are left out, and each other process has sections of its own.
    transferFields(Rows<File>{section, "", {&file}}, field("frames", &File::frames), field("tree", &File::tree),
                   apart(&File::pooled), field("rank", &File::rank), field("world_size", &File::worldSize),
                   field("number_in_name", &File::numberInName), field("process_id", &File::processId),
                   field("history_times", &File::historyTimes), field("problems", &File::problems),
                   apart(&File::foundInFolder), apart(&File::source), apart(&File::options),
                   apart(&File::capturedGraphs), apart(&File::log), field("replays_graphs", &File::replaysGraphs),
                   apart(&File::set), apart(&File::otherProcesses));
    transferShared(section, "graphs", file.capturedGraphs);
    transferShared(section, "log", file.log);
}

} // namespace ringfire::pack
