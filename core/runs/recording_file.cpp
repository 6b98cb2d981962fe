#include "core/runs/recording_file.h"

#include "core/base/text.h"
#include "core/io/bounded_text.h"
#include "core/load/loader.h"
#include "core/load/run_format.h"
#include "core/model/run_file.h"
#include "core/runs/formats.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace ringfire {
namespace {

constexpr std::size_t kRunHeadBytes = std::size_t{1} << 20;

/// A file that cannot be read is left to the loader of captures, which says why.
RunFormat runFormatAt(const std::filesystem::path& path)
try {
    Progress progress;
    return is_regular_file(path) ? runFormatOf(InputFile(path, progress).peek(kRunHeadBytes)) : RunFormat::None;
} catch (const std::runtime_error&) {
    return RunFormat::None;
}

std::vector<std::filesystem::path> runFilesAt(const std::filesystem::path& path, std::size_t most = SIZE_MAX)
{
    std::error_code error;
    if (!is_directory(path, error))
        return {path};
    std::vector<std::filesystem::path> files;
    std::filesystem::recursive_directory_iterator entry(
        path, std::filesystem::directory_options::skip_permission_denied, error);
    for (; !error && entry != end(entry) && files.size() < most; entry.increment(error)) {
        if (std::error_code ignored; entry->path().filename().string().starts_with('.'))
            entry.disable_recursion_pending();
        else if (entry->is_regular_file(ignored))
            files.push_back(entry->path());
    }
    std::ranges::sort(files, [](const auto& a, const auto& b) { return naturalLess(a.native(), b.native()); });
    return files;
}

void addRunFile(const std::filesystem::path& path, RunFormat format, std::optional<CollectiveKind> kind, CallLog& calls,
                Recording& recording, const Progress& progress)
{
    std::vector<RecordedRun> runs;
    std::vector<std::string> notes;
    const std::string name = path.filename().string();
    std::string text;
    try {
        Progress reading;
        InputFile input(path, reading);
        text = readBoundedText(input, kRunFileBytes, progress);
        if (format == RunFormat::Text)
            runs = readNcclTestsText(text, {name, kind}, progress);
        else if (format == RunFormat::Json)
            runs = readNcclTestsJson(text, {name, kind});
        else if (format == RunFormat::Inspector)
            notes = calls.readInspector(text, progress);
        else if (format == RunFormat::CollTrace)
            notes = calls.readCollTrace(text, progress);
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

Recording readTracedJob(const std::vector<std::filesystem::path>& paths, const ReadChoices& choices, Progress& progress)
{
    const Loaded loaded = loadCaptures(paths, progress, {usableCores()}, {}, choices);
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
    const auto found = std::ranges::find_if(loaded.captures, [](const auto& capture) {
        return std::ranges::any_of(capture->ranks, [](const Rank& rank) { return !rank.collectives.calls.empty(); });
    });
    if (found == loaded.captures.end())
        throw Error(printable(fmt::format("{}: there are no collectives here. Give a benchmark's results, or the "
                                          "traces of a distributed job",
                                          paths[0].string())));
    Recording recording = recordingOf(*found, progress);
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

} // namespace

bool holdsRecordedRuns(const std::filesystem::path& path)
{
    constexpr std::size_t kMostLooks = 32;
    bool found = false;
    for (const std::filesystem::path& file : runFilesAt(path, kMostLooks)) {
        const RunFormat format = runFormatAt(file);
        if (format == RunFormat::Capture)
            return false;
        found = found || format != RunFormat::None;
    }
    return found;
}

Recording readRecording(const std::vector<std::filesystem::path>& paths, std::optional<CollectiveKind> kind,
                        Progress& progress, const ReadChoices& choices)
{
    Recording recording;
    std::vector<std::pair<std::filesystem::path, RunFormat>> files;
    for (const std::filesystem::path& path : paths) {
        for (const std::filesystem::path& file : runFilesAt(path)) {
            progress.throwIfCancelled();
            const RunFormat format = runFormatAt(file);
            if (format == RunFormat::Capture)
                return readTracedJob(paths, choices, progress);
            if (format == RunFormat::None)
                recording.notes.push_back(fmt::format("Skipped {}, which is no recorded run.", file.string()));
            else
                files.emplace_back(file, format);
        }
    }
    if (files.empty())
        return readTracedJob(paths, choices, progress);
    const std::filesystem::path first = absolute(paths[0]).lexically_normal();
    recording.name = printable((first.has_filename() ? first : first.parent_path()).filename().string());
    CallLog calls;
    for (const auto& [file, format] : files)
        addRunFile(file, format, kind, calls, recording, progress);
    std::map<std::pair<std::optional<CollectiveKind>, std::optional<int>>, std::string_view> firstFiles;
    if (std::ranges::any_of(recording.runs, [&](const RecordedRun& run) {
            return firstFiles.try_emplace({run.kind, run.ranks}, run.file).first->second != run.file;
        }))
        recording.notes.emplace_back("Several files measure the same collective, and count as one recording. To "
                                     "compare them with each other, give them one by one.");
    for (RecordedRun& run : calls.runs()) {
        run.file = paths[0].string();
        recording.runs.push_back(std::move(run));
    }
    if (recording.runs.empty())
        throw Error(printable(
            fmt::format("{}: it holds no timed collective. {}", paths[0].string(), join(recording.notes, " "))));
    return recording;
}

std::vector<RecordedRun> runsOf(const Run& run)
{
    RecordedRun header{.format = "ringfire-run", .ranks = run.ranks(), .backend = run.backend, .notes = run.notes};
    if (!header.onCpus()) {
        header.gpu = run.devices.empty() ? "" : run.devices[0].name;
        header.version = run.versions.contains("nccl") ? run.versions.at("nccl") : "";
        header.settings = run.settings;
        std::erase_if(header.settings, [](const auto& entry) { return !entry.first.starts_with("NCCL_"); });
        header.sharesGpus = run.plan.shareGpus && run.ranks() > 1;
    }
    if (run.plan.concurrent > 1)
        header.notes.push_back(fmt::format("{} communicators ran at once.", run.plan.concurrent));
    header.complete = run.outcome == Outcome::Done || run.outcome == Outcome::Wrong;
    if (run.outcome != Outcome::Done)
        header.ending = fmt::format("It has {} of its {} rows: {}", run.rows.size(), run.plannedRows,
                                    run.outcome == Outcome::Unfinished ? "it is unfinished" : run.ending);
    std::vector<RecordedRun> runs;
    const auto runFor = [&](CollectiveKind kind) -> RecordedRun& {
        header.kind = kind;
        const auto known = std::ranges::find(runs, header.kind, &RecordedRun::kind);
        return known == runs.end() ? runs.emplace_back(header) : *known;
    };
    for (const RunRow& row : run.rows) {
        const Measurement& measured = row.outOfPlace;
        RecordedRow& added = runFor(row.kind).rows.emplace_back(
            RecordedRow{row.bytes, std::string(dataTypeName(row.type)), {}, measured.wrong, row.captured});
        if (row.inPlace && row.inPlace->wrong > 0)
            added.wrong = added.wrong.value_or(0) + *row.inPlace->wrong;
        if (measured.nanos > 0 && measured.nanos < kLongestRecordedMicros * 1000)
            added.time = measured.traced ? Timing::within(measured.nanos, static_cast<double>(measured.traced->least),
                                                          static_cast<double>(measured.traced->p95))
                                         : Timing{measured.nanos};
    }
    for (const PlanItem& item : run.plan.items)
        runFor(item.kind);
    if (runs.empty()) {
        header.flaw = "it measures only the cost of tracing";
        runs.push_back(header);
    }
    return runs;
}

} // namespace ringfire
