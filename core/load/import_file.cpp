#include "core/import/common/importer.h"

#include "core/base/text.h"
#include "core/import/flight/flight_importer.h"
#include "core/import/graphs/graph_capture.h"
#include "core/import/graphs/graph_stacks.h"
#include "core/import/nsys/nsys_names.h"
#include "core/import/pack/packed_source.h"
#include "core/io/archive_reader.h"
#include "core/io/bounded_text.h"
#include "core/io/lines.h"
#include "core/io/sqlite.h"
#include "core/load/importers.h"
#include "core/load/job_logs.h"
#include "core/load/output_file.h"
#include "core/load/packs.h"
#include "core/load/rank_names.h"
#include "core/load/report_mark.h"
#include "core/load/run_format.h"

#include <re2/re2.h>

namespace ringfire {
namespace {

constexpr std::size_t kHeadBytes = std::size_t{64} << 10;

/// Reads on to the end, where a process that fails says so.
bool reportsOutOfMemory(InputFile& input)
try {
    bool isReported = false;
    forEachLine(input, limits::kLogBytes, [&](std::string_view line, std::uint64_t) {
        isReported = isReported || contains(line, "CUDA out of memory") || contains(line, "HIP out of memory");
    });
    return isReported;
} catch (const Error&) {
    return false;
}

[[noreturn]] void refuseUnknown(InputFile& input, std::string_view head, bool foundInFolder)
{
    if (looksLikeArchive(head))
        throw NotACapture(
            "this is an archive that is not named like one, such as a checkpoint. To look inside, open it by its "
            "own path");
    static const RE2 kCommaWeight(R"((?m);.*[ \t](\d+,\d+)\r?$)", RE2::Latin1);
    if (std::string weight; RE2::PartialMatch(re2::StringPiece(head.data(), head.size()), kCommaWeight, &weight))
        throw NotACapture("these may be folded stacks, but their weights hold commas, as in " + weight
                          + ". Write plain numbers");
    if (trimmed(head).starts_with("```"))
        throw NotACapture("this starts with a Markdown code fence. Remove that line and the one that closes it");
    // A folder may hold data sets, which are text too.
    if (!foundInFolder && looksLikeText(head) && reportsOutOfMemory(input))
        throw NotACapture("this log shows that a process ran out of GPU memory, but not its rank or what held the "
                          "memory. Record a snapshot with torch.cuda.memory._record_memory_history() and "
                          "_dump_snapshot(), and open that");
    throw NotACapture("this file holds no capture that Ringfire reads. Open a trace from torch.profiler's "
                      "export_chrome_trace(), a memory snapshot from _dump_snapshot(), a Flight Recorder dump, an "
                      "SQLite export of Nsight Systems, a log with lines of NCCL or of PyTorch's watchdog, a dump of "
                      "py-spy, a speedscope file, or folded stacks, whose lines "
                      "read \"main;work 12\"");
}

/// Moves `input` past a title, so that no importer needs to know of one.
const Importer& chooseImporter(InputFile& input, std::string_view head, bool foundInFolder)
{
    const std::string_view title = titleAboveJson(head);
    const std::string_view json = head.substr(title.size());
    const Importer* titled = title.empty() ? nullptr : importerOf(json);
    // Any JSON may be a trace with a long header, but a log that prints some is none.
    const bool isDoubtful =
        titled && titled->read == importTrace && !contains(json, "\"traceEvents\"") && !contains(json, "\"ts\"");
    if (titled && !isDoubtful) {
        const bool isFenced = contains(title, kCodeFence);
        input.skip(title.size());
        if (isFenced)
            input.endAt(kClosingFence);
        return *titled;
    }
    const Importer* whole = importerOf(head);
    if (!whole)
        refuseUnknown(input, head, foundInFolder);
    return *whole;
}

/// Throws for a file whose start shows that no importer can read it, and says what to do instead.
void refuseIfUnusable(const InputFile& input, std::string_view head, bool foundInFolder)
{
    const std::filesystem::path path = input.source().name();
    if (looksLikePack(head))
        throw NotACapture("this is a pack whose name does not end in .ringfire. Open it by its own path");
    if (hasPackName(path.string()) && !head.empty() && (looksLikeDatabase(head) || !looksLikeText(head)))
        throw Error("the pack is damaged or cut short (its header is wrong). Copy it again, or pack its files again");
    if (trimmed(head).empty() && head.size() < kHeadBytes) {
        if (!input.damage().empty())
            throw Error("the compressed data is damaged (" + input.damage() + "). Copy the file again");
        const bool isNamedAsStacks = path.extension() == ".folded" || path.extension() == ".stacks";
        const bool isNamedAsText = path.extension() == ".txt" || !path.has_extension();
        const bool mayBeStacks = isNamedAsStacks || (isNamedAsText && !foundInFolder && input.source().stamp());
        throw LacksContent(mayBeStacks
                               ? "the file is empty. If export_stacks() wrote it, profile again with with_stack=True "
                                 "and experimental_config=torch._C._profiler._ExperimentalConfig(verbose=True)"
                               : "the file is empty");
    }
    if (head.starts_with("version https://git-lfs.github.com/spec/"))
        throw LacksContent("this is a Git LFS pointer, and not the file itself. Run git lfs pull");
    if (!looksLikeDatabase(head) && isNsysReport(path, head))
        throw NeedsConversion("this is a report of Nsight Systems, which only that program reads. Run  "
                              + nsysExportCommand(path) + "  and open what it writes");
    if (head.starts_with(kReportMark))
        throw NotACapture("this is a report that Ringfire wrote. Open it in a browser");
    // "format = 1" would pass for a stack and its weight.
    if (path.extension() == ".toml" && !foundInFolder)
        throw NotACapture("this looks like a rule file, not a capture. Give it with --rules");
    if (holdsSavedView(head))
        throw NotACapture("this is a saved view, which only the window shows. Open it with ringfire, or give the "
                          "files that it refers to");
    if (applicationIdOf(head) == kSqlTablesMark)
        throw NotACapture("this is a database that ringfire-cli sql -o wrote. Query it with sqlite3");
}

std::optional<ImportedFile> importIfLog(const std::shared_ptr<const Source>& source, std::string_view head,
                                        const ImportOptions& options, Progress& progress)
{
    ImportedFile file;
    std::optional<LogRecords> records = readIfLog(source, head, options.foundInFolder, progress, file.problems);
    if (!records)
        return std::nullopt;
    records->rankInName = rankInName(source->name());
    records->numberInName = numberInDumpName(source->name());
    file.log = std::make_shared<const LogRecords>(std::move(*records));
    return file;
}

} // namespace

ImportedFile importFile(const std::shared_ptr<const Source>& source, const ImportOptions& options, Progress& progress)
{
    if (const auto* packed = dynamic_cast<const PackedSource*>(source.get())) {
        ImportedFile file = packed->import(options, progress);
        file.source = source;
        file.options = options;
        return file;
    }
    const std::filesystem::path path = source->name();
    InputFile input(source, progress);
    const std::string_view head = input.peek(kHeadBytes);
    refuseIfUnusable(input, head, options.foundInFolder);
    const RunFormat runFormat = runFormatOf(head);
    if ((runFormat == RunFormat::None || runFormat == RunFormat::Text) && !looksLikeFlightDump(withoutTitle(head))) {
        if (std::optional<ImportedFile> log = importIfLog(source, head, options, progress))
            return std::move(*log);
    }
    if (runFormat > RunFormat::Capture)
        throw NotACapture("this is a recorded run of a collective benchmark, not a capture of a job. Use ringfire-cli "
                          "runs, compare or hosts");
    if (contains(head.substr(0, 256), "\"ringfire_plan\""))
        throw NotACapture("this is a plan for the benchmark. Run it with ringfire-bench --plan");
    const Importer& importer = chooseImporter(input, head, options.foundInFolder);

    ImportedFile file;
    file.rank.format = importer.format;
    file.rank.file = path.string();
    try {
        importer.read(input, options, progress, file);
    } catch (const Error& error) {
        if (input.damage().empty())
            throw;
        throw Error("the compressed data is damaged (" + input.damage() + "), and in what came before, "
                    + error.what());
    }
    if (!input.damage().empty())
        file.problems.report(ProblemKind::DamagedCompression, Place::byte(input.position()), input.damage());
    file.source = source;
    file.foundInFolder = options.foundInFolder;
    file.options = options;
    if (!file.otherProcesses.empty()) {
        borrowGraphStacks(options.graphs, progress, file);
        for (ImportedFile& process : file.otherProcesses)
            borrowGraphStacks(options.graphs, progress, process);
        return file;
    }
    if (importer.format.evidence == Evidence::Dump) {
        file.numberInName = numberInDumpName(path);
        return file;
    }
    if (!file.rank.number)
        file.rank.number = rankInName(path);
    if (!file.rank.number)
        file.numberInName = numberInName(path);
    if (file.capturedGraphs)
        file.capturedGraphs->rank = file.rank.number;
    borrowGraphStacks(options.graphs, progress, file);
    return file;
}

} // namespace ringfire
