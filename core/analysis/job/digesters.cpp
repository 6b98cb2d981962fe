#include "core/analysis/job/digesters.h"

#include "core/analysis/metrics/held_time.h"
#include "core/analysis/metrics/step_spans.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/load/job_sets.h"

namespace ringfire {
namespace {

/// Adds what every digest has.
void noteExtent(const Rank& rank, RankDigest& digest, const Progress& progress)
{
    digest.steps = stepSpansOf(rank, progress);
    digest.cpuSpan = rank.cpuSpan();
    digest.gpuSpan = rank.gpuSpan();
    digest.eventCount = rank.eventCount();
}

/// Puts `digest` in the place of a rank's events.
void dropEvents(Rank& rank, RankDigest digest, const Progress& progress)
{
    noteExtent(rank, digest, progress);
    rank.digest = std::move(digest);
    for (Track& thread : rank.threads)
        selectRows(thread, {});
    for (GpuTrack& stream : rank.streams)
        selectRows(stream, {});
    rank.backwardLinks = std::vector<BackwardLink>();
    rank.edges = std::vector<Edge>();
    rank.argsPool = {};
    rank.arguments.reset();
}

DigestedWeights weighFile(const ImportedFile& file, Metric metric, const Filter& filter, const Progress& progress)
{
    Weights weights(file.tree.size());
    infoOf(metric).accumulate(file.rank, filter, progress, weights);
    DigestedWeights digested{metric, filter.track, filter.step};
    digested.rows.reserve(weights.size() - static_cast<std::size_t>(std::ranges::count(weights, 0)));
    for (std::size_t node = 0; node < weights.size(); ++node) {
        if (weights[node] != 0)
            digested.rows.push_back({toId<NodeId>(node), weights[node]});
    }
    return digested;
}

std::vector<NodeCalls> callsOfRank(const Rank& rank, std::size_t nodes)
{
    std::vector<NodeCalls> calls(nodes);
    const auto add = [&](const Track& track) {
        for (std::size_t row = 0; row < track.nodes.size(); ++row) {
            NodeCalls& own = calls[toIndex(track.nodes[row])];
            own.node = track.nodes[row];
            ++own.count;
            own.time += track.ends[row] - track.starts[row];
        }
    };
    std::ranges::for_each(rank.threads, add);
    std::ranges::for_each(rank.streams, add);
    std::erase_if(calls, [](const NodeCalls& own) { return own.count == 0; });
    return calls;
}

/// Keeps only which devices have one.
void forgetHistories(Rank& rank)
{
    for (DeviceMemory& device : std::exchange(rank.memory, RankMemory()).devices)
        rank.memory.devices.push_back({device.number});
}

/// Calls `use` with a capture that has only the file's frames and tree, while the file's rank points into that.
void asCapture(ImportedFile& file, const std::function<void(const Capture&)>& use)
{
    TreeBuilder::Finished finished = file.tree.finish();
    std::vector<NodeId> oldIds(finished.newIds.size());
    for (std::size_t node = 0; node < oldIds.size(); ++node)
        oldIds[toIndex(finished.newIds[node])] = toId<NodeId>(node);
    Capture alone{{}, std::move(file.frames), std::move(finished.tree)};
    file.rank.renumberNodes(finished.newIds);
    use(alone);
    file.rank.renumberNodes(oldIds);
    file.frames = std::move(alone.frames);
}

void declareInFile(ImportedFile& file, const Declarations& declarations, const Progress& progress)
{
    if (declarations.empty())
        return;
    asCapture(file, [&](const Capture& alone) {
        declareKernels(alone, declaredKernels(alone, declarations, progress), file.rank, progress);
    });
}

RankDigest jobDigestOf(ImportedFile& file, const Progress& progress)
{
    RankDigest digest;
    asCapture(file, [&](const Capture& alone) {
        digest.breakdown = breakDown(alone, file.rank, progress);
        digest.held = heldByCall(alone, file.rank, progress);
    });
    return digest;
}

/// Finds the stacks of a file among those of a capture that it is a part of.
class StackFinder {
public:
    explicit StackFinder(const Capture& capture)
        : m_capture(capture)
    {
        for (std::size_t frame = 1; frame < capture.frames.size(); ++frame)
            m_frames.intern(capture.frames[toId<FrameId>(frame)]);
        for (std::size_t node = 1; node < capture.tree.size(); ++node)
            m_tree.child(capture.tree.parent(toId<NodeId>(node)), capture.tree.frame(toId<NodeId>(node)));
    }

    /// Points the file's rows at the capture's nodes. False if it has a stack that the capture lacks.
    bool adopt(ImportedFile& file)
    {
        std::vector<NodeId> nodes(file.tree.size(), kRootNode);
        for (std::size_t index = 1; index < nodes.size(); ++index) {
            const auto node = toId<NodeId>(index);
            nodes[index] = m_tree.child(nodes[toIndex(file.tree.parent(node))],
                                        m_frames.intern(file.frames[file.tree.frame(node)]));
        }
        file.rank.renumberNodes(nodes);
        return m_tree.size() == m_capture.tree.size();
    }

private:
    const Capture& m_capture;
    FrameTable m_frames;
    TreeBuilder m_tree;
};

} // namespace

bool canDigest(const ImportedFile& file)
{
    // The processes of one export share a path, and the rows of other formats may yet be dropped or replaced.
    return holdsTimedEvents(file) && file.otherProcesses.empty();
}

RankDigest fullDigestOf(ImportedFile& file, const Progress& progress)
{
    RankDigest digest = jobDigestOf(file, progress);
    noteExtent(file.rank, digest, progress);
    for (const MetricInfo& info : allMetrics()) {
        if (info.unit == Unit::Time && info.accumulate && info.isRecorded(file.rank))
            digest.weights.push_back(weighFile(file, info.metric, {}, progress));
    }
    digest.calls = callsOfRank(file.rank, file.tree.size());
    return digest;
}

SummaryDigester::SummaryDigester(std::optional<Metric> metric, Filter filter, Declarations declarations)
    : m_metric(metric)
    , m_filter(std::move(filter))
    , m_declarations(std::move(declarations))
{
}

void SummaryDigester::digest(ImportedFile& file, const Progress& progress) const
{
    Rank& rank = file.rank;
    if (m_metric == Metric::CriticalTime || !m_declarations.empty())
        restoreEvents(rank, progress);
    if (rank.digest || !canDigest(file) || m_metric == Metric::CriticalTime)
        return;
    // If the capture's default is not this file's, then the file has none of it.
    const auto own = std::ranges::find_if(allMetrics(), [&](const MetricInfo& info) { return info.isRecorded(rank); });
    const MetricInfo& metric = infoOf(m_metric.value_or(own == allMetrics().end() ? Metric::GpuTime : own->metric));
    RankDigest digest;
    if (metric.unit == Unit::Time) {
        declareInFile(file, m_declarations, progress);
        digest.weights.push_back(weighFile(file, metric.metric, m_filter, progress));
        forgetHistories(rank);
    }
    dropEvents(rank, std::move(digest), progress);
}

JobDigester::JobDigester(std::size_t sparedEvents, Declarations declarations)
    : m_sparedEvents(sparedEvents)
    , m_declarations(std::move(declarations))
{
}

void JobDigester::digest(ImportedFile& file, const Progress& progress)
{
    Rank& rank = file.rank;
    // Only their histories tell whether numbered snapshots are ranks.
    if (!file.numberInName || !file.historyTimes)
        forgetHistories(rank);
    const std::optional<FileStamp> stamp = file.source->stamp();
    if (!m_declarations.empty())
        restoreEvents(rank, progress);
    if (rank.digest || !stamp || !canDigest(file))
        return;
    const std::size_t events = rank.eventCount();
    if (const std::scoped_lock lock(m_mutex); events < m_sparedEvents) {
        m_sparedEvents -= events;
        return;
    }
    declareInFile(file, m_declarations, progress);
    dropEvents(rank, jobDigestOf(file, progress), progress);
    const std::scoped_lock lock(m_mutex);
    m_files[rank.file] = {file.source, *stamp, file.options};
    m_files[rank.file].options.chunks = {usableCores()};
}

JobAnalysis JobDigester::job(const std::shared_ptr<const Capture>& capture, const Progress& progress) const
{
    std::optional<StackFinder> stacks;
    const auto readAgain = [&](const Rank& rank) -> std::optional<Rank> {
        if (!rank.digest)
            return std::nullopt;
        if (!stacks)
            stacks.emplace(*capture);
        const DigestedFile& digested = m_files.at(rank.file);
        if (digested.source->stamp() == digested.stamp) {
            try {
                Progress reading;
                ImportedFile file = importFile(digested.source, digested.options, reading);
                restoreEvents(file.rank, progress);
                declareInFile(file, m_declarations, progress);
                if (file.rank.threads.size() == rank.threads.size() && stacks->adopt(file))
                    return std::move(file.rank);
            } catch (const Error& error) {
                throw Error(printable(rank.file) + ": " + error.what());
            }
        }
        throw Error(printable(rank.file) + ": it changed while it was being read. Try again once the job has ended");
    };
    // This is for the ranks that stayed whole.
    const std::vector<NodeId> kernels = declaredKernels(*capture, m_declarations, progress);
    JobAnalysis job = analyseJob(withDeclaredKernels(capture, kernels, progress), progress, readAgain);
    job.recorded = capture;
    return job;
}

} // namespace ringfire
