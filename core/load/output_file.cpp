#include "core/load/output_file.h"

#include "core/base/text.h"
#include "core/import/nsys/nsys_names.h"
#include "core/import/pack/pack_database.h"
#include "core/io/archive_reader.h"
#include "core/io/bounded_text.h"
#include "core/io/lines.h"
#include "core/io/sqlite.h"
#include "core/load/importers.h"
#include "core/load/job_logs.h"
#include "core/load/report_mark.h"
#include "core/load/run_format.h"
#include "core/load/source_set.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

struct Occupant {
    std::string_view description;
    /// The output that may take its place, if any.
    std::optional<OutputFormat> format;
};

/// What Ringfire wrote itself, though it may read as a capture or a recorded run.
std::optional<Occupant> ownOccupantOf(std::string_view head)
{
    if (looksLikePack(head))
        return Occupant{"a pack", OutputFormat::Pack};
    if (applicationIdOf(head) == kSqlTablesMark)
        return Occupant{"the tables of a capture", OutputFormat::SqlTables};
    if (looksLikeSpeedscope(head) && contains(head, R"("exporter":"ringfire@)"))
        return Occupant{"a speedscope profile", OutputFormat::Speedscope};
    if (runFormatOf(head) == RunFormat::Own)
        return Occupant{"a run of the benchmark", OutputFormat::Run};
    if (holdsSavedView(head))
        return Occupant{"a saved view"};
    return std::nullopt;
}

/// What a file holds, if that is worth keeping.
std::optional<Occupant> occupantOf(const std::shared_ptr<const Source>& source)
{
    constexpr std::size_t kBytesLookedAt = std::size_t{1} << 20;
    Progress progress;
    InputFile input(source, progress);
    if (input.peek(kBytesLookedAt).starts_with(kReportMark))
        return std::nullopt;
    const std::string_view head = withoutTitle(input.peek(kBytesLookedAt));
    if (looksLikeArchive(head))
        return Occupant{"an archive"};
    if (isNsysReport(source->name(), head))
        return Occupant{"a report of Nsight Systems"};
    if (const std::optional<Occupant> own = ownOccupantOf(head))
        return own;
    if (const Importer* importer = sureImporterOf(head)) {
        // Folded stacks do not say who wrote them.
        const bool isFolded = importer->read == importFolded;
        return Occupant{importer->description, isFolded ? std::optional(OutputFormat::Folded) : std::nullopt};
    }
    if (runFormatOfFile(source, progress) != RunFormat::None)
        return Occupant{"a recorded run of collectives"};
    if (ProblemLog ignored; readIfLog(source, head, false, progress, ignored))
        return Occupant{"the log of a job"};
    if (!input.damage().empty() || (!looksLikeText(head) && !head.starts_with("\x89PNG")))
        return Occupant{"data that Ringfire did not write"};
    return std::nullopt;
}

} // namespace

void checkOutput(const std::filesystem::path& path, OutputFormat format, const Paths& inputs)
{
    checkWritable(path);
    std::error_code ignored;
    if (!exists(path, ignored))
        return;
    const auto refuse = [&](std::string_view reason) {
        throw Error(
            fmt::format("{}: {}, so it was not replaced. Write to another file", printable(path.string()), reason));
    };
    for (const std::filesystem::path& input : inputs) {
        if (equivalent(path, input == kStandardStream ? "/dev/stdin" : input, ignored))
            refuse("it is an input too");
        // The shell gives -o the first match of a pattern if the output's name is forgotten.
        if (format == OutputFormat::Folded && input.parent_path() == path.parent_path()
            && patternOfName(input.string()) == patternOfName(path.string()))
            refuse("it is named like the inputs, and may be one of their ranks");
    }
    std::optional<Occupant> occupant;
    try {
        occupant = occupantOf(localSource(absolute(path)));
    } catch (const Error& error) {
        refuse(fmt::format("what it holds is unknown ({})", error.what()));
    }
    if (occupant && occupant->format != format)
        refuse(fmt::format("it holds {}", occupant->description));
}

Paths inputsOf(const Capture& capture)
{
    Paths files;
    for (const Rank& rank : capture.ranks) {
        files.emplace_back(rank.file);
        files.insert(files.end(), rank.otherFiles.begin(), rank.otherFiles.end());
    }
    if (capture.log)
        files.insert(files.end(), capture.log->files.begin(), capture.log->files.end());
    return files;
}

void writeOutput(const std::filesystem::path& path, std::string_view content, OutputFormat format)
{
    checkOutput(path, format);
    writeFileAtomically(path, content);
}

} // namespace ringfire
