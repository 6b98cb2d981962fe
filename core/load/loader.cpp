#include "core/load/loader.h"

#include "core/base/text.h"
#include "core/import/pack/pack_database.h"
#include "core/load/capture_builder.h"
#include "core/load/graph_lenders.h"
#include "core/load/job_logs.h"
#include "core/load/packs.h"
#include "core/load/richness.h"
#include "core/load/thread_split.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace ringfire {
namespace {

namespace fs = std::filesystem;

struct Candidate {
    std::shared_ptr<const Source> source;
    std::size_t set = 0;
    bool inFolder = false;
    std::optional<ImportedFile> imported;
    std::optional<ImportedFile> log; ///< in place of that
    std::optional<Problem> failure;
    bool lacksContent = false;
};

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
        if (file.log) {
            candidate.log = std::move(file);
            return;
        }
        if (digest)
            digest(file, progress);
        else
            restoreEvents(file.rank, progress);
        candidate.imported = std::move(file);
    } catch (const BrokenPack&) {
        throw;
    } catch (const LacksContent& error) {
        fail(ProblemKind::RefusedFile, error.what());
        candidate.lacksContent = true;
    } catch (const NeedsConversion& error) {
        fail(candidate.inFolder ? ProblemKind::SkippedFile : ProblemKind::RefusedFile, error.what());
    } catch (const NotACapture& error) {
        const std::string_view cause = error.what();
        if (candidate.inFolder)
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

std::vector<const ImportedFile*> importedFilesOf(const std::deque<Candidate>& candidates)
{
    std::vector<const ImportedFile*> files;
    files.reserve(candidates.size());
    for (const Candidate& candidate : candidates)
        files.push_back(candidate.imported ? &*candidate.imported : nullptr);
    return files;
}

/// An empty file that is named like a capture is a rank that failed to write. Any other is a lock or a marker.
void forgetMarkerFiles(std::deque<Candidate>& candidates)
{
    static const RE2 kEndingOfCapture(R"((?i)\.(?:json|pickle|pkl|folded|stacks|sqlite|gz|zst|xz|bz2|zip|tar|tgz)$)",
                                      RE2::Latin1);
    if (std::ranges::none_of(candidates, &Candidate::lacksContent))
        return;
    std::set<std::string> patterns;
    for (const Candidate& candidate : candidates) {
        if (candidate.imported)
            patterns.insert(patternOfName(candidate.source->name()));
    }
    for (Candidate& candidate : candidates) {
        const std::string name = candidate.source->name();
        if (candidate.lacksContent && candidate.inFolder && !RE2::PartialMatch(name, kEndingOfCapture)
            && !patterns.contains(patternOfName(name)))
            candidate.failure.reset();
    }
}

/// A file of a set is part of a capture.
struct Membership {
    std::size_t set = 0;
    std::size_t capture = 0;
};

std::vector<Membership> attachLogsOf(const std::deque<Candidate>& candidates, std::vector<Capture>& captures)
{
    std::vector<const LogRecords*> logs;
    for (const Candidate& candidate : candidates) {
        if (candidate.log)
            logs.push_back(candidate.log->log.get());
    }
    const std::vector<std::size_t> homes = attachLogs(logs, captures);
    std::vector<Membership> members;
    for (const Candidate& candidate : candidates) {
        if (!candidate.log)
            continue;
        const std::size_t home = homes[members.size()];
        std::ranges::move(candidate.log->problems.list(candidate.source->name()),
                          std::back_inserter(captures[home].problems));
        members.push_back({candidate.set, home});
    }
    return members;
}

std::map<std::size_t, std::size_t> richestBySet(const std::vector<Membership>& members,
                                                const std::vector<Richness>& richness)
{
    std::map<std::size_t, std::size_t> richestOfSets;
    for (const auto& [set, capture] : members) {
        std::size_t& richest = richestOfSets.try_emplace(set, capture).first->second;
        if (richness[richest] < richness[capture])
            richest = capture;
    }
    return richestOfSets;
}

void noteRepeatedRanks(std::vector<Capture>& captures)
{
    std::map<int, std::string> firstFiles;
    std::map<std::string, int> names;
    std::map<std::string, std::set<std::string>> namesakes;
    for (const Capture& capture : captures)
        namesakes[capture.name].insert(nameWithPack(capture));
    for (Capture& capture : captures) {
        if (namesakes[capture.name].size() > 1)
            capture.name = nameWithPack(capture);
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
            barrenFolders[set] = sets[set].unread.empty() ? sets[set].whyEmpty : "no file in it could be opened";
        for (const std::shared_ptr<const Source>& source : sets[set].sources) {
            progress.throwIfCancelled();
            if (const auto [first, isNew] = seen.try_emplace(identityOf(*source), candidates.size()); !isNew) {
                repeats.emplace_back(set, first->second);
                continue;
            }
            if (const std::optional<FileStamp> stamp = source->stamp()) {
                loaded.stamps[source->name()] = *stamp;
                progress.bytesTotal += stamp->size;
            }
            candidates.push_back({source, set, sets[set].isFolder, {}, {}});
            if (sets[set].isFolder)
                barrenFolders[set] = "the folder holds no capture that Ringfire reads";
        }
    }

    const auto [filesAtOnce, threadsPerFile] = ThreadSplit(candidates.size(), chunks.threads);
    chunks.threads = threadsPerFile;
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

    forgetMarkerFiles(candidates);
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
    std::vector<Membership> members;
    const std::vector<JobFiles> jobs = joinFormats(groupRanks(files));
    const std::vector<std::string> names = captureNamesOf(jobs);
    for (const JobFiles& job : jobs) {
        for (const ImportedFile* file : job | std::views::join)
            members.push_back({file->set, captures.size()});
        captures.push_back(mergeJob(job, names[captures.size()], pool, progress));
    }
    noteRepeatedRanks(captures);
    std::ranges::copy(attachLogsOf(candidates, captures), std::back_inserter(members));

    std::vector<Richness> richness(captures.size());
    std::ranges::transform(captures, richness.begin(), richnessOf);
    std::map<std::size_t, std::size_t> richestOfSets = richestBySet(members, richness);
    loaded.richest = static_cast<std::size_t>(std::ranges::max_element(richness) - richness.begin());
    for (const auto& [set, candidate] : repeats) {
        if (candidates[candidate].imported || candidates[candidate].log)
            richestOfSets.try_emplace(set, richestOfSets[candidates[candidate].set]);
    }

    for (const auto& [set, cause] : barrenFolders) {
        if (!richestOfSets.contains(set))
            loaded.refusals.push_back({ProblemKind::RefusedFile, sets[set].name, 1, {}, cause});
    }
    const auto problemsOfSet = [&](std::size_t set) -> std::vector<Problem>& {
        const auto capture = richestOfSets.find(set);
        return capture != richestOfSets.end() ? captures[capture->second].problems : loaded.refusals;
    };
    for (std::size_t set = 0; set < sets.size(); ++set)
        std::ranges::copy(sets[set].unread, std::back_inserter(problemsOfSet(set)));
    for (const Candidate& candidate : candidates) {
        if (candidate.failure)
            problemsOfSet(candidate.set).push_back(*candidate.failure);
    }
    for (Capture& capture : captures)
        loaded.captures.push_back(std::make_shared<const Capture>(std::move(capture)));
    return loaded;
}

Loaded loadCaptures(const std::vector<fs::path>& paths, Progress& progress, ChunkOptions chunks,
                    const FileDigester& digest, const ReadChoices& choices)
{
    return loadSources(sourcesAtEach(paths, progress), progress, chunks, digest, choices);
}

} // namespace ringfire
