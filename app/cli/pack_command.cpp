#include "app/cli/command.h"

#include "core/base/text.h"
#include "core/load/packs.h"
#include "core/pack/pack_parts.h"

#include <fmt/core.h>
#include <unistd.h>

namespace ringfire::cli {
namespace {

struct PackOptions {
    std::vector<std::string> paths;
    std::string output;
    ReadChoices reading;
    bool isLocal = false;
    bool printsProgress = false;

    [[nodiscard]] Paths inputs() const { return {paths.begin(), paths.end()}; }
    [[nodiscard]] ProgressForm progressForm() const
    {
        return printsProgress ? ProgressForm::Lines : ProgressForm::Terminal;
    }
};

/// A step of one task may be a shell, so then the name of the output decides.
bool wantsParts(const PackOptions& options, const std::optional<Placement>& task)
{
    if (options.output == kStandardStream)
        return false;
    std::error_code ignored;
    const bool isFolder = options.output.ends_with('/') || std::filesystem::is_directory(options.output, ignored);
    return isFolder || options.isLocal || (task && (task->ranks > 1 || !hasPackName(options.output)));
}

void printPackProblems(const PackSummary& summary)
{
    for (const Problem& problem : summary.problems) {
        if (isDamage(problem.kind) || problem.kind == ProblemKind::MissingStepFrame)
            warn(problem.message());
    }
}

void packShare(const PackOptions& options, const Placement& task)
{
    const FileSharing sharing = options.isLocal ? FileSharing::TasksOfANode : FileSharing::AllTasks;
    PartSummary summary;
    runWithProgress(options.progressForm(), [&](Progress& progress) {
        summary = writePart(options.inputs(), options.reading, options.output, task, sharing, progress);
    });
    printPackProblems(summary);
    std::string done = summary.part.empty() ? "had nothing to pack"
                                            : fmt::format("packed {}: {}", summary.describe(), summary.part.string());
    if (summary.packedBefore > 0)
        done += fmt::format(" ({} packed before)", formatCount(summary.packedBefore, "file"));
    print(printable(fmt::format("Task {} of {} {}", task.rank, task.ranks, done)) + '\n');
}

void packAll(const PackOptions& options)
{
    const bool isStreamed = options.output == kStandardStream;
    if (isStreamed && isatty(STDOUT_FILENO))
        throw Error("a pack is binary, and is not printed to a terminal. Give -o a file, or pipe it");
    PackSummary summary;
    runWithProgress(options.progressForm(), [&](Progress& progress) {
        summary =
            writePack({options.inputs(), options.reading, options.output, isStreamed ? print : TextSink()}, progress);
    });
    printPackProblems(summary);
    if (!isStreamed)
        print(printable(fmt::format("Packed {}: {}", summary.describe(), options.output)) + '\n');
}

} // namespace

void addPack(CLI::App& app)
{
    const auto options = std::make_shared<PackOptions>();
    CLI::App* command =
        app.add_subcommand("pack", "Write a whole job as one compact file, which opens like the originals");
    command->footer(
        "A pack keeps every event, and of their arguments the shapes, types, strides, concrete inputs, grids, "
        "bytes and\nthose of collectives. It leaves out all others, and all environment variables.\n\n"
        "Examples:\n  ringfire-cli pack traces/ -o job.ringfire\n  srun -n 64 ringfire-cli pack traces/ -o job/");
    addPathsOption(*command, options->paths, "Files, folders or archives of ranks");
    command
        ->add_option("-o,--output", options->output, "The pack; under srun, mpirun or torchrun, a folder for its parts")
        ->required()
        ->type_name("FILE");
    command->add_flag("--local", options->isLocal, "Each node packs the files on its own disk");
    command->add_flag("--progress", options->printsProgress,
                      "Print the bytes read and their total, for another program");
    addReadOptions(*command, options->reading);
    command->callback([options] {
        const std::optional<Placement> task = options->output == kStandardStream ? std::nullopt : findPlacement();
        if (wantsParts(*options, task))
            packShare(*options, task.value_or(Placement()));
        else
            packAll(*options);
    });
}

} // namespace ringfire::cli
