#include "core/pack/pack_files.h"

#include "core/analysis/job/digesters.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/import/pack/packed_source.h"
#include "core/load/graph_lenders.h"
#include "core/load/output_file.h"
#include "core/load/thread_split.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// Nothing if it is refused, which `packed` then says.
std::optional<ImportedFile> importForPack(const PackInput& input, const ImportOptions& options, PackedFile& packed,
                                          Progress& progress)
{
    const auto refuse = [&](FileRefusal refusal, const Error& error) {
        packed.refusal = refusal;
        packed.cause = error.what();
        return std::nullopt;
    };
    try {
        ImportedFile file = importFile(input.source, options, progress);
        restoreEvents(file.rank, progress);
        return file;
    } catch (const BrokenPack&) {
        throw;
    } catch (const LacksContent& error) {
        return refuse(FileRefusal::LacksContent, error);
    } catch (const NeedsConversion& error) {
        return refuse(FileRefusal::NeedsConversion, error);
    } catch (const NotACapture& error) {
        return refuse(FileRefusal::NotACapture, error);
    } catch (const Error& error) {
        return refuse(FileRefusal::Error, error);
    }
}

struct PackedOutcome {
    std::vector<Problem> problems;
    bool foundStepFrame = false;
};

PackedOutcome packOneFile(const PackInput& input, ImportOptions options, PackWriter& writer, PackedFile& packed,
                          Progress& progress)
{
    packed = input.file;
    options.foundInFolder = packed.wasInFolder;
    std::optional<ImportedFile> file = importForPack(input, options, packed, progress);
    if (!file) {
        const bool isForeign = packed.wasInFolder && packed.refusal != FileRefusal::Error;
        if (isForeign)
            return {};
        return {{Problem{ProblemKind::RefusedFile, input.source->name(), 1, {}, packed.cause}}};
    }
    packed.isLog = file->log != nullptr;
    if (!packed.isLog && canDigest(*file))
        file->rank.digest = fullDigestOf(*file, progress);
    packed.processes.push_back(packProcess(*file, writer, options.chunks.threads, progress));
    for (ImportedFile& process : file->otherProcesses)
        packed.processes.push_back(packProcess(process, writer, options.chunks.threads, progress));
    const bool namesProfiler = options.stepFrame == kStepFrame && file->rank.hasProfilerSteps();
    return {file->problems.list(input.source->name()),
            namesProfiler || file->rank.stepSource == StepSource::NamedFrame};
}

void checkUnchanged(const PackInputs& inputs, FileStamps unchanged)
{
    for (const PackInput& input : inputs.files) {
        const auto before = unchanged.find(input.source->name());
        if (before != unchanged.end() && before->second == input.source->stamp())
            unchanged.erase(before);
    }
    if (!unchanged.empty())
        throw Error(printable(unchanged.begin()->first)
                    + ": it has changed or gone since it was opened. Open the capture again");
}

} // namespace

std::string PackSummary::describe() const
{
    const auto size = [](std::uint64_t bytes) { return formatWeight(static_cast<Bytes>(bytes), Unit::Size); };
    const std::string before = fileBytes > 0 ? " of " + size(fileBytes) : "";
    return fmt::format("{}{} in {}", formatCount(files, "file"), before, size(packBytes));
}

PackSummary addToPack(const std::vector<PackInput>& inputs, const ReadChoices& choices, PackWriter& writer,
                      PackContents& contents, Progress& progress)
{
    const unsigned cores = usableCores();
    std::vector<Problem> refusals;
    const GraphCaptures graphs = readGraphCaptures(choices.graphs, {cores}, progress, refusals);
    if (!refusals.empty())
        throw Error(printable(refusals[0].file + ": " + refusals[0].example));
    for (const PackInput& input : inputs)
        progress.bytesTotal += input.file.size;

    const auto [filesAtOnce, threadsPerFile] = ThreadSplit(inputs.size(), cores);
    const ImportOptions options{{threadsPerFile}, false, choices.stepFrame, graphs};
    contents.files.resize(inputs.size());
    std::vector<PackedOutcome> outcomes(inputs.size());
    parallelFor(inputs.size(), filesAtOnce, [&](std::size_t i) {
        outcomes[i] = packOneFile(inputs[i], options, writer, contents.files[i], progress);
    });

    PackSummary summary;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        summary.foundStepFrame = summary.foundStepFrame || outcomes[i].foundStepFrame;
        std::ranges::move(outcomes[i].problems, std::back_inserter(summary.problems));
        if (contents.files[i].refusal == FileRefusal::None) {
            ++summary.files;
            summary.fileBytes += contents.files[i].size;
        }
    }
    return summary;
}

PackSummary writePack(const PackRequest& request, Progress& progress)
{
    const Paths& paths = request.paths;
    const std::filesystem::path& output = request.output;
    const TextSink& sink = request.sink;
    if (!sink)
        checkOutput(output, OutputFormat::Pack, paths);
    const PackInputs inputs = findPackInputs(paths, output, progress);
    checkUnchanged(inputs, request.unchanged);
    PackWriter writer;
    PackContents contents{.unread = inputs.unread};
    PackSummary summary = addToPack(inputs.files, request.choices, writer, contents, progress);
    for (std::size_t i = 0; i < inputs.files.size(); ++i) {
        const PackedFile& file = contents.files[i];
        const bool isAllThereIs = summary.files == 0 && file.refusal == FileRefusal::Error;
        if (file.refusal != FileRefusal::None && (!file.wasInFolder || isAllThereIs))
            throw Error(printable(inputs.files[i].source->name() + ": " + file.cause));
    }
    if (summary.files == 0)
        throw Error(printable(paths[0].string()) + ": there is no capture here that Ringfire reads");
    if (!request.choices.stepFrame.empty() && !summary.foundStepFrame)
        throw Error(printable(
            fmt::format("{}: no thread has a frame named \"{}\"", paths[0].string(), request.choices.stepFrame)));
    std::ranges::copy(inputs.unread, std::back_inserter(summary.problems));
    const auto finish = [&](const TextSink& out) { summary.packBytes = writer.finish(contents, out, progress); };
    if (sink)
        finish(sink);
    else
        streamFileAtomically(output, finish);
    return summary;
}

} // namespace ringfire
