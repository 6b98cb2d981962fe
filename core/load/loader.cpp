#include "core/load/loader.h"

#include "core/base/text.h"
#include "core/import/graphs/graph_capture.h"
#include "core/load/capture_builder.h"
#include "core/load/graph_lenders.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace ringfire {
namespace {

namespace fs = std::filesystem;

struct Candidate {
    std::shared_ptr<const Source> source;
    std::size_t set = 0;
    bool inFolder = false;
    std::optional<ImportedFile> imported;
    std::optional<Problem> failure;
};

std::vector<fs::path> filesUnder(const fs::path& folder, const Progress& progress, std::error_code& error)
{
    std::vector<fs::path> files;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
    for (; !error && entry != fs::end(entry); entry.increment(error)) {
        progress.throwIfCancelled();
        std::error_code ignored;
        if (entry->path().filename().string().starts_with('.'))
            entry.disable_recursion_pending();
        else if (entry->is_regular_file(ignored))
            files.push_back(entry->path());
    }
    std::ranges::sort(files, [](const fs::path& a, const fs::path& b) { return naturalLess(a.native(), b.native()); });
    return files;
}

SourceSet sourcesAt(const fs::path& path, const Progress& progress)
{
    std::error_code error;
    if (!fs::is_directory(path, error))
        return {path.string(), {localSource(path)}};
    SourceSet set{path.string(), {}, true};
    for (const fs::path& file : filesUnder(path, progress, error))
        set.sources.push_back(localSource(file));
    if (error)
        set.whyEmpty = error.message();
    return set;
}

/// The same for every way to reach one file.
fs::path identityOf(const Source& source)
{
    std::error_code error;
    const std::optional<fs::path> path = source.localPath();
    const fs::path real = path ? fs::canonical(*path, error) : fs::path();
    return real.empty() ? fs::path(source.name()) : real;
}

void importCandidate(Candidate& candidate, ImportOptions options, const FileDigester& digest, StackPool& pool,
                     Progress& progress)
{
    options.foundInFolder = candidate.inFolder;
    candidate.imported.reset();
    const auto fail = [&](ProblemKind kind, std::string cause) {
        candidate.failure = Problem{kind, candidate.source->name(), 1, {}, std::move(cause)};
    };
    try {
        ImportedFile file = importFile(candidate.source, options, progress);
        if (digest)
            digest(file, progress);
        candidate.imported = std::move(file);
    } catch (const NeedsConversion& error) {
        fail(candidate.inFolder ? ProblemKind::SkippedFile : ProblemKind::RefusedFile, error.what());
    } catch (const NotACapture& error) {
        const std::string_view cause = error.what();
        // An empty file among ranks is a rank that failed to write.
        if (candidate.inFolder && !cause.starts_with("the file is empty"))
            fail(ProblemKind::SkippedFile, std::string(cause.substr(0, cause.find(". "))));
        else
            fail(ProblemKind::RefusedFile, error.what());
    } catch (const Error& error) {
        fail(ProblemKind::RefusedFile, error.what());
    } catch (const std::bad_alloc&) {
        fail(ProblemKind::RefusedFile, "there is not enough memory. Open fewer files, or record fewer steps");
    }
    if (!candidate.imported)
        return;
    // The pool is shared, so running out of memory here ends the whole load.
    ImportedFile& file = *candidate.imported;
    const auto adopt = [&](ImportedFile& process) {
        process.pooled = pool.take(std::move(process.frames), std::move(process.tree), progress);
        process.set = candidate.set;
    };
    adopt(file);
    std::ranges::for_each(file.otherProcesses, adopt);
}

/// The graphs that the files at some paths capture. A file that captures none is there too, so that it can be named.
GraphCaptures readGraphCaptures(const Paths& paths, ChunkOptions chunks, Progress& progress,
                                std::vector<Problem>& refusals)
{
    GraphCaptures captures;
    for (const fs::path& path : paths) {
        const SourceSet set = sourcesAt(path, progress);
        const std::size_t before = captures.size();
        for (const std::shared_ptr<const Source>& source : set.sources) {
            progress.bytesTotal += source->stamp().value_or(FileStamp()).size;
            try {
                if (const ImportedFile file = importFile(source, {chunks, set.isFolder}, progress); file.capturedGraphs)
                    captures.push_back(file.capturedGraphs);
            } catch (const NotACapture& error) {
                if (!set.isFolder)
                    refusals.push_back({ProblemKind::RefusedFile, source->name(), 1, {}, error.what()});
            } catch (const Error& error) {
                refusals.push_back({ProblemKind::RefusedFile, source->name(), 1, {}, error.what()});
            }
        }
        if (captures.size() == before)
            captures.push_back(std::make_shared<const GraphCapture>(GraphCapture{.file = set.name}));
    }
    return captures;
}

std::vector<const ImportedFile*> importedFilesOf(const std::deque<Candidate>& candidates)
{
    std::vector<const ImportedFile*> files;
    files.reserve(candidates.size());
    for (const Candidate& candidate : candidates)
        files.push_back(candidate.imported ? &*candidate.imported : nullptr);
    return files;
}

void noteRepeatedRanks(std::vector<Capture>& captures)
{
    std::map<int, std::string> firstFiles;
    std::map<std::string, int> names;
    for (Capture& capture : captures) {
        if (const int seen = ++names[capture.name]; seen > 1)
            capture.name += fmt::format(" ({})", seen);
        for (const Rank& rank : capture.ranks) {
            if (!rank.number)
                continue;
            if (const auto [first, added] = firstFiles.try_emplace(*rank.number, rank.file); !added)
                capture.problems.push_back({ProblemKind::RepeatedRank,
                                            rank.file,
                                            1,
                                            {},
                                            fmt::format("rank {} is also in {}", *rank.number, first->second)});
        }
    }
}

} // namespace

Loaded loadSources(const std::vector<SourceSet>& sets, Progress& progress, ChunkOptions chunks,
                   const FileDigester& digest, const ReadChoices& choices)
{
    Loaded loaded;
    const GraphCaptures givenGraphs = readGraphCaptures(choices.graphs, chunks, progress, loaded.refusals);
    std::deque<Candidate> candidates;
    std::map<fs::path, std::size_t> seen; // to its candidate
    std::vector<std::pair<std::size_t, std::size_t>> repeats; // a set, and an earlier one's candidate in it
    std::map<std::size_t, std::string> barrenFolders; // why each is refused, should it give no capture
    for (std::size_t set = 0; set < sets.size(); ++set) {
        if (sets[set].sources.empty())
            barrenFolders[set] = sets[set].whyEmpty;
        for (const std::shared_ptr<const Source>& source : sets[set].sources) {
            progress.throwIfCancelled();
            if (const auto [first, isNew] = seen.try_emplace(identityOf(*source), candidates.size()); !isNew) {
                repeats.emplace_back(set, first->second);
                continue;
            }
            progress.bytesTotal += source->stamp().value_or(FileStamp()).size;
            candidates.push_back({source, set, sets[set].isFolder, {}, {}});
            if (sets[set].isFolder)
                barrenFolders[set] = "the folder holds no capture that Ringfire reads";
        }
    }

    // Whole files run side by side when there are enough of them; spare cores share a file's chunks.
    const auto filesAtOnce = static_cast<unsigned>(std::clamp<std::size_t>(candidates.size() / 2, 1, chunks.threads));
    chunks.threads = (chunks.threads + filesAtOnce - 1) / filesAtOnce;
    StackPool pool;
    const auto read = [&](std::size_t i, const GraphCaptures& graphs) {
        importCandidate(candidates[i], {chunks, false, choices.stepFrame, graphs}, digest, pool, progress);
    };
    parallelFor(candidates.size(), filesAtOnce, [&](std::size_t i) { read(i, givenGraphs); });

    // Only its content tells a trace of a capture, and by then a file that needs it may have lost its events.
    const GraphLoans loans = findGraphLoans(importedFilesOf(candidates));
    for (const std::size_t i : loans.lenders)
        candidates[i].imported.reset();
    parallelFor(givenGraphs.empty() ? loans.borrowers.size() : 0, filesAtOnce, [&](std::size_t loan) {
        const auto& [i, graphs] = loans.borrowers[loan];
        progress.bytesTotal += candidates[i].source->stamp().value_or(FileStamp()).size;
        read(i, graphs);
    });

    std::vector<ImportedFile*> files;
    for (Candidate& candidate : candidates) {
        if (candidate.imported) {
            files.push_back(&*candidate.imported);
            for (ImportedFile& process : candidate.imported->otherProcesses)
                files.push_back(&process);
        } else if (candidate.failure && candidate.failure->kind == ProblemKind::RefusedFile
                   && barrenFolders.contains(candidate.set)) {
            barrenFolders[candidate.set] = "no file in the folder could be opened";
        }
    }
    std::vector<Capture> captures;
    std::map<std::size_t, std::size_t> firstCaptures; // by set
    for (const JobFiles& job : joinFormats(groupRanks(files))) {
        for (const ImportedFile* file : job | std::views::join)
            firstCaptures.try_emplace(file->set, captures.size());
        captures.push_back(mergeJob(job, pool, progress));
    }
    noteRepeatedRanks(captures);
    for (const auto& [set, candidate] : repeats) {
        if (candidates[candidate].imported)
            firstCaptures.try_emplace(set, firstCaptures[candidates[candidate].set]);
    }

    for (const auto& [set, cause] : barrenFolders) {
        if (!firstCaptures.contains(set))
            loaded.refusals.push_back({ProblemKind::RefusedFile, sets[set].name, 1, {}, cause});
    }
    for (const Candidate& candidate : candidates) {
        const auto capture = firstCaptures.find(candidate.set);
        if (candidate.failure)
            (capture != firstCaptures.end() ? captures[capture->second].problems : loaded.refusals)
                .push_back(*candidate.failure);
    }
    for (Capture& capture : captures)
        loaded.captures.push_back(std::make_shared<const Capture>(std::move(capture)));
    return loaded;
}

Loaded loadCaptures(const std::vector<fs::path>& paths, Progress& progress, ChunkOptions chunks,
                    const FileDigester& digest, const ReadChoices& choices)
{
    std::vector<SourceSet> sets;
    sets.reserve(paths.size());
    for (const fs::path& path : paths)
        sets.push_back(sourcesAt(path, progress));
    return loadSources(sets, progress, chunks, digest, choices);
}

} // namespace ringfire
