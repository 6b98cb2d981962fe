#include "core/import/common/importer.h"

#include "core/base/text.h"
#include "core/import/flight/flight_importer.h"
#include "core/import/graphs/graph_capture.h"
#include "core/import/graphs/graph_stacks.h"
#include "core/import/nsys/nsys_names.h"
#include "core/import/pack/packed_source.h"
#include "core/io/archive_reader.h"
#include "core/io/bounded_text.h"
#include "core/io/database.h"
#include "core/io/lines.h"
#include "core/load/job_logs.h"
#include "core/load/packs.h"
#include "core/load/report_mark.h"
#include "core/load/run_format.h"

#include <re2/re2.h>

namespace ringfire {
namespace {

struct Importer {
    Format format;
    bool (*recognises)(std::string_view head);
    void (*read)(InputFile&, const ImportOptions&, const Progress&, ImportedFile&);
};

/// The first that recognises a file reads it.
const std::vector<Importer>& importers()
{
    static const std::vector<Importer> kImporters{
        {{.name = "nsys", .evidence = Evidence::Events, .describesCollectives = false, .countsProcesses = true},
         looksLikeDatabase,
         importNsys},
        {{.name = "speedscope", .evidence = Evidence::Events}, looksLikeSpeedscope, importSpeedscope},
        {{.name = "flight", .evidence = Evidence::Dump}, looksLikeFlightDump, importFlightDump},
        {{.name = "trace", .evidence = Evidence::Events}, looksLikeTrace, importTrace},
        {{.name = "snapshot", .evidence = Evidence::Memory}, looksLikeSnapshot, importSnapshot},
        {{.name = "folded", .evidence = Evidence::Stacks}, looksLikeFolded, importFolded},
    };
    return kImporters;
}

constexpr std::size_t kHeadBytes = std::size_t{64} << 10;

[[noreturn]] void refuseUnknown(std::string_view head)
{
    if (looksLikeArchive(head))
        throw NotACapture("this is an archive by another name, as checkpoints are. To look inside, open it by its "
                          "own path");
    static const RE2 kCommaWeight(R"((?m);.*[ \t](\d+,\d+)\r?$)", RE2::Latin1);
    if (std::string weight; RE2::PartialMatch(re2::StringPiece(head.data(), head.size()), kCommaWeight, &weight))
        throw NotACapture("these may be folded stacks, but their weights hold commas, as in " + weight
                          + ". Write plain numbers");
    if (trimmed(head).starts_with("```"))
        throw NotACapture("this starts with a Markdown code fence. Remove that line and the one that closes it");
    throw NotACapture("this is no capture that Ringfire reads. Open a trace from torch.profiler's "
                      "export_chrome_trace(), a memory snapshot from _dump_snapshot(), a Flight Recorder dump, an "
                      "SQLite export of Nsight Systems, a log with lines of NCCL or of PyTorch's watchdog, a dump of "
                      "py-spy, a speedscope file, or folded stacks, whose lines "
                      "read \"main;work 12\"");
}

const Importer* importerOf(std::string_view head)
{
    const auto found = std::ranges::find_if(importers(), [&](const Importer& row) { return row.recognises(head); });
    return found == importers().end() ? nullptr : &*found;
}

/// Moves `input` past a title, so that no importer needs to know of one.
const Importer& chooseImporter(InputFile& input, std::string_view head)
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
        refuseUnknown(head);
    return *whole;
}

/// Of the numbers that a name calls a rank or a worker, the likeliest to be the rank in the whole job. A worker may be
/// a machine, and a rank may count within a machine or along one side of a mesh.
std::optional<int> likeliestRankIn(const std::string& name)
{
    static const RE2 kOtherRank(R"((?i)(^|[^a-z])(?:local|node|lora|[cdept]p)[-_. ]rank)", RE2::Latin1);
    static const RE2 kRank(R"((?i)(?:^|[^a-z])rank[-_=. ]?(\d{1,6})(?:\D|$))", RE2::Latin1);
    static const RE2 kWorker(R"((?i)(?:^|[^a-z])worker[-_=. ]?(\d{1,6})(?:\D|$))", RE2::Latin1);
    std::string withoutOtherRanks = name;
    RE2::GlobalReplace(&withoutOtherRanks, kOtherRank, R"(\1other)");
    int rank = 0;
    const bool found = RE2::PartialMatch(withoutOtherRanks, kRank, &rank) || RE2::PartialMatch(name, kRank, &rank)
        || RE2::PartialMatch(name, kWorker, &rank);
    return found ? std::optional(rank) : std::nullopt;
}

std::optional<int> rankInName(const std::filesystem::path& path)
{
    static const RE2 kFolderOfRank(R"((?i)rank[-_=. ]?\d+)", RE2::Latin1);
    const std::string file = path.filename().string();
    const std::string folder = path.parent_path().filename().string();
    // The name of any other folder may be that of an experiment, such as lora_rank16.
    if (RE2::FullMatch(folder, kFolderOfRank))
        return likeliestRankIn(file + '/' + folder);
    const std::optional<int> rank = likeliestRankIn(file);
    return rank ? rank : likeliestRankIn(folder);
}

/// A longer number is a process id or a time.
std::optional<int> numberInName(const std::filesystem::path& path)
{
    static const RE2 kTrailing(
        R"((?i)^(?:(?:trace|profile|snapshot|memory|memory[-_]snapshot|gpu|r)[-_.]?)?(\d{1,4})\.[a-z.]+$)",
        RE2::Latin1);
    int rank = 0;
    return RE2::PartialMatch(path.filename().string(), kTrailing, &rank) ? std::optional(rank) : std::nullopt;
}

/// The rank of a dump, if its neighbours' names tell no better.
std::optional<int> numberInDumpName(const std::filesystem::path& path)
{
    static const RE2 kOnlyNumber(R"(\D*(\d{1,6})\D*)", RE2::Latin1);
    if (const std::optional<int> named = rankInName(path))
        return named;
    int rank = 0;
    return RE2::FullMatch(path.filename().string(), kOnlyNumber, &rank) ? std::optional(rank) : std::nullopt;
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
    if (looksLikePack(head))
        throw NotACapture("this is a pack by another name. Open it by its own path");
    if (hasPackName(path.string()) && !head.empty() && (looksLikeDatabase(head) || !looksLikeText(head)))
        throw Error("the pack is damaged or cut short (its header is wrong). Copy it again, or pack its files again");
    if (trimmed(head).empty() && head.size() < kHeadBytes) {
        if (!input.damage().empty())
            throw Error("the compressed data is damaged (" + input.damage() + "). Copy the file again");
        const bool mayBeStacks = (!options.foundInFolder && source->stamp()) || path.extension() == ".folded"
            || path.extension() == ".stacks";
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
    const RunFormat runFormat = runFormatOf(head);
    if ((runFormat == RunFormat::None || runFormat == RunFormat::Text) && !looksLikeFlightDump(withoutTitle(head))) {
        if (std::optional<ImportedFile> log = importIfLog(source, head, options, progress))
            return std::move(*log);
    }
    if (runFormat > RunFormat::Capture)
        throw NotACapture(
            "this is a recorded run of collectives, which has no stacks. Use ringfire-cli runs or compare");
    if (contains(head.substr(0, 256), "\"ringfire_plan\""))
        throw NotACapture("this is a plan for the benchmark. Run it with ringfire-bench --plan");
    const Importer& importer = chooseImporter(input, head);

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
