#include "core/pack/pack_parts.h"

#include "core/base/text.h"
#include "core/load/packs.h"

#include <fmt/core.h>

#include <sys/utsname.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

[[noreturn]] void refusePart(const std::filesystem::path& part, std::string_view cause)
{
    throw Error(printable(fmt::format("{}: {}. Delete that part, or pack into another folder", part.string(), cause)));
}

PackContents contentsOfPart(const std::filesystem::path& part)
try {
    return PackReader(localSource(part)).contents();
} catch (const Error& error) {
    refusePart(part, split(error.what(), '.')[0]);
}

/// The files that need not be packed again. Ranks of two jobs must never open as one, so a part is only built on if
/// its captures are those at hand.
std::set<std::string> filesPackedBefore(const std::filesystem::path& folder, const PackInputs& inputs,
                                        const PackPart& own, const Progress& progress)
{
    const std::string& node = own.node;
    std::map<std::string_view, const PackedFile*> atHand;
    for (const PackInput& input : inputs.files)
        atHand[input.file.name] = &input.file;
    std::set<std::string> packed;
    for (const std::filesystem::path& part : std::filesystem::directory_iterator(folder)) {
        progress.throwIfCancelled();
        if (!part.filename().string().starts_with(kPartPrefix) || !hasPackName(part.string()))
            continue;
        const PackContents contents = contentsOfPart(part);
        if (contents.part && contents.part->node.empty() != node.empty())
            refusePart(part, node.empty() ? "it was packed with --local" : "it was packed without --local");
        if (contents.part && contents.part->choices != own.choices)
            refusePart(part, "it was packed " + contents.part->choices);
        if (!contents.part || contents.part->node != node)
            continue;
        for (const PackedFile& file : contents.files) {
            const auto found = atHand.find(file.name);
            const bool isCurrent = found != atHand.end() && found->second->stamp() == file.stamp();
            const bool holdsRanks = file.refusal == FileRefusal::None && !file.isLog;
            if (holdsRanks && !isCurrent)
                refusePart(part,
                           fmt::format("it holds {}, which {}", file.name,
                                       found == atHand.end()
                                           ? "is not among these files (if each node has its own, use --local)"
                                           : "has changed since"));
            // A file that could not be read may have been out of reach only then.
            if (isCurrent && file.refusal != FileRefusal::Error)
                packed.insert(file.name);
        }
    }
    return packed;
}

std::string nameOfOwnNode(const Placement& task)
{
    // The ranks of mpirun inherit this variable from the node on which that runs.
    if (const char* name = std::getenv("SLURMD_NODENAME"); name && task.launcher == Placement::Launcher::Slurm)
        return name;
    utsname system{};
    ::uname(&system);
    return system.nodename;
}

std::string describeChoices(const ReadChoices& choices)
{
    std::string flags = choices.stepFrame.empty() ? "" : " --step-frame " + choices.stepFrame;
    for (const std::filesystem::path& graphs : choices.graphs)
        flags += " --graphs " + (graphs / "").parent_path().filename().string();
    return flags.empty() ? "without --step-frame or --graphs" : "with" + flags;
}

/// Other files give another name, so that a second run adds to the first.
std::string nameOfPart(const Placement& task, const std::string& node, const std::vector<PackInput>& share)
{
    std::string identity = node;
    for (const PackInput& input : share)
        identity += fmt::format("/{} {} {}", input.file.name, input.file.size, input.file.written);
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string>()(identity));
    return fmt::format("{}{:05}-{:08x}{}", kPartPrefix, task.rank, hash, kPackEnding);
}

} // namespace

PartSummary writePart(const Paths& paths, const ReadChoices& choices, const std::filesystem::path& folder,
                      const Placement& task, FileSharing sharing, Progress& progress)
{
    const bool isLocal = sharing == FileSharing::TasksOfANode;
    const std::string node = isLocal ? nameOfOwnNode(task) : "";
    const std::size_t number = isLocal ? task.localRank : task.rank;
    const std::size_t count = isLocal ? task.localRanks : task.ranks;
    if (isLocal && !task.knowsLocalRanks)
        throw Error("--local needs the number of tasks on each node, and the launcher does not give it");
    const PackInputs inputs = findPackInputs(paths, folder, progress);
    std::error_code error;
    create_directories(folder, error);
    if (error)
        throw Error(printable(
            fmt::format("{}: the folder for the parts cannot be made: {}", folder.string(), error.message())));
    const std::size_t nodes = isLocal ? task.nodes.value_or(1) : 1;
    PackPart own{.node = node, .nodes = nodes, .fileCount = inputs.files.size(), .choices = describeChoices(choices)};
    const std::set<std::string> packed = filesPackedBefore(folder, inputs, own, progress);

    PartSummary summary;
    std::vector<PackInput> share;
    std::vector<std::string> names;
    for (const PackInput& input : inputs.files) {
        names.push_back(input.file.name);
        if ((names.size() - 1) % count != number)
            continue;
        if (packed.contains(input.file.name))
            ++summary.packedBefore;
        else
            share.push_back(input);
    }
    if (share.empty())
        return summary;

    PackWriter writer;
    own.fileNames = writer.addFileNames(names);
    PackContents contents{.unread = inputs.unread, .part = own};
    static_cast<PackSummary&>(summary) = addToPack(share, choices, writer, contents, progress);
    for (std::size_t i = 0; i < share.size(); ++i) {
        if (const PackedFile& file = contents.files[i]; file.refusal != FileRefusal::None && !file.wasInFolder)
            throw Error(printable(share[i].source->name() + ": " + file.cause));
    }
    summary.part = folder / nameOfPart(task, node, share);
    streamFileAtomically(summary.part,
                         [&](const TextSink& sink) { summary.packBytes = writer.finish(contents, sink, progress); });
    return summary;
}

} // namespace ringfire
