#include "core/load/graph_lenders.h"

#include "core/import/graphs/graph_capture.h"
#include "core/load/folders.h"
#include "core/load/rank_sets.h"
#include "core/load/source_set.h"

#include <algorithm>

namespace ringfire {
namespace {

/// A pipe cannot be read again.
bool needsCapture(const ImportedFile* file)
{
    return file && file->replaysGraphs && !file->capturedGraphs && file->source->stamp();
}

/// A rank may capture a graph while the job is profiled. Then it replays too, and no other file is of that rank.
bool onlyLends(const ImportedFile& file, const std::vector<const ImportedFile*>& files)
{
    return file.foundInFolder && std::ranges::any_of(files, [&](const ImportedFile* other) {
               return needsCapture(other) && other->set == file.set
                   && (!file.replaysGraphs || other->rank.number == file.rank.number);
           });
}

} // namespace

GraphCaptures readGraphCaptures(const Paths& paths, ChunkOptions chunks, Progress& progress,
                                std::vector<Problem>& refusals)
{
    GraphCaptures captures;
    for (const std::filesystem::path& path : paths) {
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

GraphLoans findGraphLoans(const std::vector<const ImportedFile*>& files)
{
    GraphLoans loans;
    std::map<std::filesystem::path, GraphCaptures> byFolder;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (!files[i] || !files[i]->capturedGraphs)
            continue;
        byFolder[folderOf(*files[i])].push_back(files[i]->capturedGraphs);
        if (onlyLends(*files[i], files))
            loans.lenders.push_back(i);
    }
    for (std::size_t i = 0; i < files.size() && !byFolder.empty(); ++i) {
        if (!needsCapture(files[i]))
            continue;
        // The nearest, so that two runs side by side never trade graphs.
        const std::filesystem::path own = folderOf(*files[i]);
        std::map<std::ptrdiff_t, GraphCaptures> byNearness;
        for (const auto& [folder, captures] : byFolder)
            std::ranges::copy(captures, std::back_inserter(byNearness[sharedDepth(own, folder)]));
        loans.borrowers.emplace_back(i, std::move(byNearness.rbegin()->second));
    }
    return loans;
}

} // namespace ringfire
