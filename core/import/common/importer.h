#pragma once

#include "core/import/common/stack_pool.h"
#include "core/io/event_list.h"
#include "core/model/capture.h"

namespace ringfire {

/// The refusal of a file that is no capture at all, which a folder may hold without complaint.
class NotACapture : public Error {
public:
    using Error::Error;
};

/// The refusal of a capture that another program must convert. A folder's note on it keeps the whole text.
class NeedsConversion : public NotACapture {
public:
    using NotACapture::NotACapture;
};

/// The refusal of a file that is empty, or only stands for one that lies elsewhere.
class LacksContent : public NotACapture {
public:
    using NotACapture::NotACapture;
};

struct LogRecords;
struct GraphCapture;
using GraphCaptures = std::vector<std::shared_ptr<const GraphCapture>>;

struct ImportOptions {
    ChunkOptions chunks;
    /// The user named the folder and not this file, so an importer in doubt should pass it over.
    bool foundInFolder = false;
    std::string stepFrame; ///< as in ReadChoices
    /// Where replayed graphs get their stacks. Without any, a trace has only the graphs that it captures itself.
    GraphCaptures graphs;
};

/// What an importer makes of one file. Its rows point into a tree of its own.
struct ImportedFile {
    FrameTable frames;
    TreeBuilder tree;
    PooledStacks pooled; ///< what is left of those two once the loader has taken them
    Rank rank;
    std::optional<int> worldSize;
    /// The number in a name such as trace_3.json, which may as well be a step.
    std::optional<int> numberInName;
    std::optional<std::int64_t> processId;
    std::optional<TimeRange> historyTimes; ///< of a snapshot, whose history may be dropped before files are grouped
    ProblemLog problems;
    bool foundInFolder = false;
    std::shared_ptr<const Source> source;
    ImportOptions options; ///< with which the source gives the same again
    std::shared_ptr<GraphCapture> capturedGraphs; ///< null unless the trace holds the capture of some
    std::shared_ptr<const LogRecords> log; ///< of a log or a stack dump, which has no rows and is no one rank
    bool replaysGraphs = false;
    std::size_t set = 0; ///< which of the sets that the user opened holds it
    /// If the file holds several processes, this is the first, and these are the rest.
    std::vector<ImportedFile> otherProcesses;
};

/// Tells the format by content and reads the file. Throws an Error, which does not name the file.
ImportedFile importFile(const std::shared_ptr<const Source>& source, const ImportOptions& options, Progress& progress);

// Each format has a test of a file's first bytes, a reader, and a row in the table of core/load/importers.cpp.
bool looksLikeTrace(std::string_view head);
void importTrace(InputFile& input, const ImportOptions& options, const Progress& progress, ImportedFile& out);
bool looksLikeSnapshot(std::string_view head);
void importSnapshot(InputFile& input, const ImportOptions& options, const Progress& progress, ImportedFile& out);
void importNsys(InputFile& input, const ImportOptions& options, const Progress& progress, ImportedFile& out);
bool looksLikeSpeedscope(std::string_view head);
void importSpeedscope(InputFile& input, const ImportOptions& options, const Progress& progress, ImportedFile& out);
bool looksLikeFolded(std::string_view head);
/// Unlike the lines of a table or a log that end in numbers, some have frames that call each other.
bool surelyHoldsFoldedStacks(std::string_view head);
void importFolded(InputFile& input, const ImportOptions& options, const Progress& progress, ImportedFile& out);

} // namespace ringfire
