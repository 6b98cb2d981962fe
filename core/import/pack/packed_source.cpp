#include "core/import/pack/packed_source.h"

#include "core/import/common/held_arguments.h"
#include "core/import/graphs/graph_capture.h"
#include "core/import/graphs/graph_stacks.h"
#include "core/import/pack/pack_checks.h"
#include "core/import/pack/schema.h"
#include "core/import/trace/trace_steps.h"

namespace ringfire {
namespace {

class PackedEvents final : public EventStore {
public:
    PackedEvents(std::shared_ptr<const PackReader> pack, SectionId section, unsigned threads)
        : m_pack(std::move(pack))
        , m_section(section)
        , m_threads(threads)
    {
    }

    [[nodiscard]] Rank read(const Rank& digested, const Progress& progress) const override
    {
        Rank events{.threads = digested.threads, .streams = digested.streams, .arguments = heldArguments()};
        m_pack->readSection(m_section, m_threads, progress, [&](pack::Section& section) {
            section.setIdCount<NodeId>(digested.digest->storedNodes.size());
            pack::transferEvents(section, events);
            pack::checkEvents(events, digested.collectives);
        });
        return events;
    }

private:
    std::shared_ptr<const PackReader> m_pack;
    SectionId m_section;
    unsigned m_threads;
};

void repeatRefusal(const PackedFile& file)
{
    switch (file.refusal) {
    case FileRefusal::None: return;
    case FileRefusal::Error: throw Error(file.cause);
    case FileRefusal::NotACapture: throw NotACapture(file.cause);
    case FileRefusal::NeedsConversion: throw NeedsConversion(file.cause);
    case FileRefusal::LacksContent: throw LacksContent(file.cause);
    }
}

/// Does to a process what the options would have done as its file was read.
void applyOptions(const ImportOptions& options, ImportedFile& process, const Progress& progress)
{
    Rank& rank = process.rank;
    if (rank.format.evidence != Evidence::Events || rank.threads.empty() || !rank.samples.empty())
        return;
    const bool keepsSteps = options.stepFrame.empty() || (options.stepFrame == kStepFrame && rank.hasProfilerSteps());
    if (!keepsSteps) {
        restoreEvents(rank, progress);
        StepFinder::findAgain(process, options.stepFrame);
    }
    if (!options.graphs.empty() && !rank.hadGraphCapture) {
        restoreEvents(rank, progress);
        borrowGraphStacks(options.graphs, progress, process);
    }
}

} // namespace

PackedSource::PackedSource(std::shared_ptr<const PackReader> pack, std::size_t file, std::string name)
    : m_pack(std::move(pack))
    , m_file(file)
    , m_name(std::move(name))
{
}

std::unique_ptr<ByteSource> PackedSource::open() const
{
    throw Error("a pack does not hold the file's own bytes");
}

ImportedFile PackedSource::importProcess(PackedProcess sections, const ImportOptions& options,
                                         const Progress& progress) const
{
    ImportedFile process;
    m_pack->readSection(sections.head, options.chunks.threads, progress, [&](pack::Section& section) {
        section.fileName = std::make_shared<const std::string>(m_name);
        pack::transferHead(section, process);
        pack::checkHead(process);
    });
    if (process.capturedGraphs)
        process.capturedGraphs->file = m_name;
    Rank& rank = process.rank;
    rank.file = m_name;

    const bool keepsDigest = rank.digest && m_pack->contents().digestRevision == kDigestRevision;
    RankDigest& digest = rank.digest ? *rank.digest : rank.digest.emplace();
    digest.store = std::make_shared<const PackedEvents>(m_pack, sections.events, options.chunks.threads);
    digest.storedNodes.reserve(process.tree.size());
    for (std::size_t node = 0; node < process.tree.size(); ++node)
        digest.storedNodes.push_back(toId<NodeId>(node));
    if (!keepsDigest)
        restoreEvents(rank, progress);
    applyOptions(options, process, progress);
    return process;
}

ImportedFile PackedSource::import(const ImportOptions& options, Progress& progress) const
{
    const PackedFile& packed = entry();
    progress.bytesRead += packed.size;
    repeatRefusal(packed);
    ImportedFile file = importProcess(packed.processes.at(0), options, progress);
    for (const PackedProcess sections : std::span(packed.processes).subspan(1))
        file.otherProcesses.push_back(importProcess(sections, options, progress));
    file.foundInFolder = packed.wasInFolder;
    return file;
}

PackedProcess packProcess(ImportedFile& process, PackWriter& writer, unsigned threads, const Progress& progress)
{
    pack::Section head(threads, progress);
    pack::transferHead(head, process);
    pack::Section events(threads, progress);
    pack::transferEvents(events, process.rank);
    return {writer.add(head.takePieces()), writer.add(events.takePieces())};
}

} // namespace ringfire
