#include "core/runs/recording_file.h"

#include "core/base/text.h"
#include "core/io/bounded_text.h"
#include "core/load/loader.h"
#include "core/load/run_format.h"
#include "core/model/run_file.h"
#include "core/runs/formats.h"
#include "core/runs/tuning/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ringfire {
namespace {

struct RunFile {
    std::shared_ptr<const Source> source;
    RunFormat format = RunFormat::None;
};

void addRunFile(const RunFile& file, std::optional<CollectiveKind> kind, CallLog& calls, Recording& recording,
                Progress& progress)
{
    const std::filesystem::path path = file.source->name();
    const RunFormat format = file.format;
    std::vector<RecordedRun> runs;
    std::vector<std::string> notes;
    const std::string name = path.filename().string();
    std::string text;
    try {
        progress.bytesTotal += file.source->stamp().value_or(FileStamp()).size;
        InputFile input(file.source, progress);
        if (format != RunFormat::Text)
            text = readBoundedText(input, kRunFileBytes, progress);
        if (format == RunFormat::Text)
            runs = readNcclTestsText(input, {name, kind});
        else if (format == RunFormat::Json)
            runs = readNcclTestsJson(text, {name, kind});
        else if (format == RunFormat::Inspector)
            notes = calls.readInspector(text, progress);
        else if (format == RunFormat::CollTrace)
            notes = calls.readCollTrace(text, progress);
        else if (format == RunFormat::Metrics)
            notes = calls.readInspectorMetrics(text, progress);
        else if (format == RunFormat::Rccl)
            runs = readRcclReport(text, progress);
        else if (!input.damage().empty())
            throw Error(input.damage());
        if (!input.damage().empty())
            notes.push_back(fmt::format("The compressed data is damaged ({}).", input.damage()));
    } catch (const Error& error) {
        throw Error(printable(fmt::format("{}: {}", path.string(), error.what())));
    }
    if (format == RunFormat::Own)
        runs = runsOf(parseRun(text, path.string()));
    for (RecordedRun& run : runs) {
        run.file = path.string();
        recording.runs.push_back(std::move(run));
    }
    for (const std::string& note : notes)
        recording.notes.push_back(fmt::format("{}: {}", name, note));
}

Recording readTracedJob(const std::vector<SourceSet>& sets, const ReadChoices& choices, Progress& progress)
{
    const Loaded loaded = loadSources(sets, progress, {usableCores()}, {}, choices);
    if (!loaded.refusals.empty()) {
        const Problem& refusal = loaded.refusals[0];
        const bool isForeign =
            contains(refusal.example, "no capture") || refusal.example.starts_with("the file is empty");
        throw Error(printable(fmt::format(
            "{}: {}", refusal.file,
            isForeign ? "there are no timed collectives here. Give a run of ringfire-bench, the output of nccl-tests "
                        "or rccl-tests, an NCCL Inspector log, a CollTrace dump, or a job's traces"
                      : refusal.example)));
    }
    const auto hasCollectives = [](const std::shared_ptr<const Capture>& capture) {
        return std::ranges::any_of(capture->ranks, [](const Rank& rank) { return !rank.collectives.calls.empty(); });
    };
    auto found = loaded.captures.begin() + static_cast<std::ptrdiff_t>(loaded.richest);
    if (!hasCollectives(*found))
        found = std::ranges::find_if(loaded.captures, hasCollectives);
    if (found == loaded.captures.end() && loaded.captures[loaded.richest]->holdsOnlyLogs())
        throw Error(printable(fmt::format("{}: there are no timed collectives here, only the log of a job. "
                                          "ringfire-cli advise reads that",
                                          sets[0].name)));
    if (found == loaded.captures.end())
        throw Error(printable(fmt::format("{}: there are no collectives here. Give a benchmark's results, or the "
                                          "traces of a distributed job",
                                          sets[0].name)));
    Recording recording = recordingOf(*found, progress);
    recording.capture = *found;
    if (loaded.captures.size() > 1)
        recording.notes.push_back(
            fmt::format("The paths hold {} captures, and only {} is used. For another, give its own folder or files.",
                        loaded.captures.size(), recording.name));
    for (const Problem& problem : (*found)->problems) {
        if (isDamage(problem.kind))
            recording.notes.push_back(problem.message());
    }
    return recording;
}

/// Tells from the first few files of a path whether it holds runs.
class RunSearch {
public:
    explicit RunSearch(const Progress& progress)
        : m_progress(progress)
    {
    }

    /// True once further files need not be looked at.
    bool look(const std::shared_ptr<const Source>& source)
    {
        constexpr std::size_t kMostLooks = 32;
        const RunFormat format = runFormatOfFile(source, m_progress);
        m_hasCapture = format == RunFormat::Capture;
        m_hasRun = m_hasRun || format > RunFormat::Capture;
        return m_hasCapture || ++m_looks == kMostLooks;
    }

    [[nodiscard]] bool foundOnlyRuns() const { return m_hasRun && !m_hasCapture; }

private:
    const Progress& m_progress;
    std::size_t m_looks = 0;
    bool m_hasRun = false;
    bool m_hasCapture = false;
};

} // namespace

bool holdsRecordedRuns(const SourceSet& set, const Progress& progress)
{
    RunSearch search(progress);
    for (const std::shared_ptr<const Source>& source : set.sources) {
        if (search.look(source))
            break;
    }
    return search.foundOnlyRuns();
}

bool holdsRecordedRuns(const std::filesystem::path& path, Progress& progress)
{
    if (isPipe(path))
        return false;
    RunSearch search(progress);
    sourcesAt(path, progress, std::bind_front(&RunSearch::look, &search));
    return search.foundOnlyRuns();
}

Recording readRecording(const std::vector<std::filesystem::path>& paths, std::optional<CollectiveKind> kind,
                        Progress& progress, const ReadChoices& choices)
{
    return readRecordingFrom(sourcesAtEach(paths, progress), kind, progress, choices);
}

Recording readRecordingFrom(const std::vector<SourceSet>& sets, std::optional<CollectiveKind> kind, Progress& progress,
                            const ReadChoices& choices)
{
    Recording recording;
    std::vector<RunFile> files;
    for (const SourceSet& set : sets) {
        for (const Problem& problem : set.unread)
            recording.notes.push_back(problem.message());
        if (set.sources.empty())
            recording.notes.push_back(fmt::format("Skipped {}: {}.", set.name, set.whyEmpty));
        for (const std::shared_ptr<const Source>& source : set.sources) {
            progress.throwIfCancelled();
            const RunFormat format = runFormatOfFile(source, progress);
            const bool isMarker = set.isFolder && source->stamp().value_or(FileStamp{1}).size == 0;
            if (format == RunFormat::Capture)
                return readTracedJob(sets, choices, progress);
            if (format != RunFormat::None) {
                files.push_back({source, format});
                continue;
            }
            recording.otherFiles.push_back(source->name());
            if (!isMarker)
                recording.notes.push_back(fmt::format("Skipped {}, which is not a recorded run.", source->name()));
        }
    }
    if (files.empty())
        return readTracedJob(sets, choices, progress);
    const std::filesystem::path first = std::filesystem::absolute(sets[0].name).lexically_normal();
    recording.name = printable((first.has_filename() ? first : first.parent_path()).filename().string());
    CallLog calls;
    for (const RunFile& file : files)
        addRunFile(file, kind, calls, recording, progress);
    inferTuningFromNames(recording);
    std::map<std::tuple<std::optional<CollectiveKind>, std::optional<int>, std::string>, std::string_view> firstFiles;
    if (std::ranges::any_of(recording.runs, [&](const RecordedRun& run) {
            return firstFiles.try_emplace({run.kind, run.ranks, run.tuning()}, run.file).first->second != run.file;
        }))
        recording.notes.emplace_back(kSeveralFilesNote);
    for (RecordedRun& run : calls.runs()) {
        run.file = sets[0].name;
        recording.runs.push_back(std::move(run));
    }
    if (recording.runs.empty())
        throw Error(
            printable(fmt::format("{}: it holds no timed collective. {}", sets[0].name, join(recording.notes, " "))));
    return recording;
}

} // namespace ringfire
