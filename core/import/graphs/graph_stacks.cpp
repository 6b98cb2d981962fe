#include "core/import/graphs/graph_stacks.h"

#include "core/import/graphs/graph_capture.h"
#include "core/import/graphs/graph_frames.h"
#include "core/import/graphs/graph_matching.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

struct GraphReplay {
    Nanos launched = 0;
    NodeId launch{};
    std::vector<EventPlace> kernels; ///< by start
};

/// In the order of their launches.
std::vector<GraphReplay> replaysOf(const ImportedFile& file, const Progress& progress)
{
    const Rank& rank = file.rank;
    const auto frameOf = [&](NodeId node) { return file.frames[file.tree.frame(node)]; };
    std::vector<GraphReplay> replays;
    std::map<EventPlace, std::size_t> byLaunch;
    for (std::uint32_t index = 0; index < rank.threads.size(); ++index) {
        const Track& thread = rank.threads[index];
        for (std::uint32_t row = 0; row < thread.nodes.size(); ++row) {
            progress.throwIfCancelled(row);
            if (!launchesGraph(frameOf(thread.nodes[row])))
                continue;
            byLaunch[{false, index, row}] = replays.size();
            replays.push_back({thread.starts[row], thread.nodes[row]});
        }
    }
    for (std::uint32_t index = 0; index < rank.streams.size(); ++index) {
        for (EventPlace work{true, index, 0}; work.row < rank.streams[index].nodes.size(); ++work.row) {
            progress.throwIfCancelled(work.row);
            const auto replay = byLaunch.find(rank.launchOf(work).value_or(work));
            if (replay != byLaunch.end() && frameOf(rank.streams[index].nodes[work.row]).kind == FrameKind::Kernel)
                replays[replay->second].kernels.push_back(work);
        }
    }
    for (GraphReplay& replay : replays)
        std::ranges::stable_sort(replay.kernels, {},
                                 [&](EventPlace at) { return rank.streams[at.track].starts[at.row]; });
    std::ranges::stable_sort(replays, {}, &GraphReplay::launched);
    return replays;
}

/// The frames that two stacks share: those at the same depth or, if the depths differ, those at either end.
std::vector<FrameId> sharedFramesOf(const std::vector<FrameId>& a, const std::vector<FrameId>& b)
{
    // The root stands where they differ, so that a third stack can still be compared by depth.
    std::vector<FrameId> shared(std::min(a.size(), b.size()), kRootFrame);
    if (a.size() == b.size()) {
        std::ranges::transform(a, b, shared.begin(), [](FrameId x, FrameId y) { return x == y ? x : kRootFrame; });
        return shared;
    }
    std::size_t outer = 0;
    for (; outer < shared.size() && a[outer] == b[outer]; ++outer)
        shared[outer] = a[outer];
    for (std::size_t inner = 1; outer + inner <= shared.size() && a[a.size() - inner] == b[b.size() - inner]; ++inner)
        shared[shared.size() - inner] = a[a.size() - inner];
    return shared;
}

class GraphBorrower {
public:
    GraphBorrower(const GraphCaptures& captures, const Progress& progress, ImportedFile& file)
        : m_progress(progress)
        , m_file(file)
    {
        for (std::size_t index = 0; index < captures.size(); ++index) {
            for (const GraphRecording& recording : captures[index]->recordings)
                addRecording(*captures[index], recording, index);
        }
    }

    void lendTo(const std::vector<GraphReplay>& replays)
    {
        const Rank& rank = m_file.rank;
        const auto stepOf = [&](const GraphReplay& replay) {
            return std::ranges::upper_bound(rank.steps, replay.launched, {},
                                            [](const Step& step) { return step.range.start; });
        };
        RecordingChooser chooser(m_names);
        for (auto first = replays.begin(), last = first; first != replays.end(); first = last) {
            const auto after = stepOf(*first);
            std::vector<const ReplayedNames*> names;
            for (; last != replays.end() && stepOf(*last) == after; ++last)
                names.push_back(&*m_replayed.insert(namesOf(*last)).first);
            const Batch batch = after == rank.steps.begin() ? Batch() : after[-1].batch;
            const std::optional<std::int64_t> tokens = m_sizesCountRequests ? batch.requests : batch.tokens;
            const std::vector<RecordingChooser::Choice> choices = chooser.choose(names, tokens, m_progress);
            for (std::ptrdiff_t i = 0; i < last - first; ++i)
                lend(first[i], loansFor(names[i], choices[i]), hasShapesFor(choices[i], tokens));
        }
    }

    /// "412 of 421 matched (98.1% of their time)". Empty if no kernel got a frame.
    [[nodiscard]] std::string describe() const
    {
        const auto count = [&](GraphOrigin origin) { return m_counts[toIndex(origin)]; };
        if (count(GraphOrigin::Matched) + count(GraphOrigin::Inferred) + count(GraphOrigin::Shared) == 0)
            return {};
        std::string text = fmt::format("{} of {} matched ({} of their time)",
                                       formatCount(count(GraphOrigin::Matched) + count(GraphOrigin::Annotated)),
                                       formatCount(m_kernels), formatShare(m_matchedTime, m_time));
        if (count(GraphOrigin::Inferred) > 0)
            text += fmt::format(", {} inferred", formatCount(count(GraphOrigin::Inferred)));
        if (count(GraphOrigin::Shared) > 0)
            text += fmt::format(", {} ambiguous", formatCount(count(GraphOrigin::Shared)));
        return text;
    }

private:
    /// What one kernel of a replay gets.
    struct Loan {
        GraphOrigin origin = GraphOrigin::Shared;
        std::vector<FrameId> frames; ///< the file's own ids; none if the kernel gets nothing
        std::optional<EventArgs> operatorArgs; ///< with the file's own strings
        absl::flat_hash_map<NodeId, NodeId> nodes; ///< the innermost of the frames, by the node of the launch
    };
    struct Lender {
        const GraphCapture* capture;
        const GraphRecording* recording;
    };

    void addRecording(const GraphCapture& capture, const GraphRecording& recording, std::size_t fileIndex)
    {
        RecordedNames names{{}, false, recording.forks, recording.tokens, fileIndex};
        names.names.reserve(recording.launches.size());
        for (const CapturedLaunch& launch : recording.launches) {
            names.isNamed = names.isNamed || launch.kernel != kRootFrame;
            names.names.push_back(launch.kernel == kRootFrame ? kRootFrame
                                                              : m_file.frames.intern(capture.frames[launch.kernel]));
        }
        m_sizes.insert(recording.tokens);
        m_sizesCountRequests = m_sizesCountRequests || recording.countsRequests;
        m_names.push_back(std::move(names));
        m_lenders.push_back({&capture, &recording});
    }

    [[nodiscard]] ReplayedNames namesOf(const GraphReplay& replay) const
    {
        ReplayedNames names;
        names.names.reserve(replay.kernels.size());
        for (const EventPlace kernel : replay.kernels) {
            names.names.push_back(m_file.tree.frame(m_file.rank.streams[kernel.track].nodes[kernel.row]));
            names.onOneStream = names.onOneStream && kernel.track == replay.kernels.front().track;
        }
        return names;
    }

    /// Graphs of other sizes have the same kernels, with other shapes. A graph that is too small was not the one
    /// replayed, and neither need a far larger one be, if it is the only one at hand or a smaller one would have done.
    [[nodiscard]] bool hasShapesFor(const RecordingChooser::Choice& choice, std::optional<std::int64_t> tokens) const
    {
        return !tokens || std::ranges::all_of(choice, [&](std::uint32_t index) {
            const std::int64_t size = m_names[index].tokens.value_or(*tokens);
            if (size <= *tokens)
                return size == *tokens;
            return size / 2 < *tokens || (m_sizes.size() > 1 && *m_sizes.lower_bound(tokens) == size);
        });
    }

    const std::vector<FrameId>& framesOf(const GraphCapture& capture, NodeId stack)
    {
        const auto [entry, added] = m_stacks.try_emplace({&capture, stack});
        for (NodeId node = stack; added && node != kRootNode; node = capture.stacks.parent(node))
            entry->second.push_back(m_file.frames.intern(capture.frames[capture.stacks.frame(node)]));
        if (added)
            std::ranges::reverse(entry->second);
        return entry->second;
    }

    EventArgs argsOf(const GraphCapture& capture, ArgsId id)
    {
        EventArgs args = capture.args[id];
        for (StringId* list : {&args.shapes, &args.types, &args.strides, &args.concreteInputs})
            *list = m_file.rank.argsPool.text.intern(capture.args.text[*list]);
        return args;
    }

    /// Keeps of a loan what one more captured launch has too.
    void narrow(std::optional<Loan>& loan, const GraphCapture& capture, NodeId stack, const EventArgs& args,
                bool isNamed)
    {
        const std::vector<FrameId>& frames = framesOf(capture, stack);
        if (!loan) {
            loan = Loan{isNamed ? GraphOrigin::Matched : GraphOrigin::Inferred, frames, args};
            return;
        }
        const bool isInferred = !isNamed || loan->origin == GraphOrigin::Inferred;
        loan->origin = isInferred ? GraphOrigin::Inferred : GraphOrigin::Shared;
        if (loan->operatorArgs != args || operatorIn(loan->frames) != operatorIn(frames))
            loan->operatorArgs.reset();
        loan->frames = sharedFramesOf(loan->frames, frames);
    }

    [[nodiscard]] FrameId operatorIn(const std::vector<FrameId>& frames) const
    {
        const auto innermost = std::find_if(frames.rbegin(), frames.rend(),
                                            [&](FrameId frame) { return isOperator(m_file.frames[frame].kind); });
        return innermost == frames.rend() ? kRootFrame : *innermost;
    }

    void narrowToRecording(std::vector<std::optional<Loan>>& loans, const ReplayedNames& replay, std::uint32_t index)
    {
        const RecordedNames& names = m_names[index];
        const auto [capture, recording] = m_lenders[index];
        const std::vector<LaunchRange> ranges = alignReplay(replay, names).value_or(std::vector<LaunchRange>());
        absl::flat_hash_map<std::uint32_t, std::size_t> firstKernels; // by call of an operator
        for (std::size_t kernel = 0; kernel < ranges.size(); ++kernel) {
            m_progress.throwIfCancelled();
            for (std::uint32_t at = ranges[kernel].first; at <= ranges[kernel].last; ++at) {
                if (names.isNamed && names.names[at] != replay.names[kernel])
                    continue;
                const CapturedLaunch& launch = recording->launches[at];
                EventArgs args = argsOf(*capture, launch.operatorArgs);
                args.continuesOperator = launch.operatorCall != 0 && ranges[kernel].first == ranges[kernel].last
                    && firstKernels.try_emplace(launch.operatorCall, kernel).first->second != kernel;
                narrow(loans[kernel], *capture, launch.stack, args, names.isNamed);
            }
        }
    }

    /// One for each kernel, or none at all if no recording fits.
    std::vector<std::optional<Loan>>& loansFor(const ReplayedNames* replay, const RecordingChooser::Choice& choice)
    {
        const auto [entry, added] = m_loans.try_emplace({replay, choice}, choice.empty() ? 0 : replay->names.size());
        for (std::size_t i = 0; added && i < choice.size(); ++i)
            narrowToRecording(entry->second, *replay, choice[i]);
        for (std::size_t i = 0; added && i < entry->second.size(); ++i) {
            if (std::optional<Loan>& loan = entry->second[i])
                std::erase(loan->frames, kRootFrame);
        }
        return entry->second;
    }

    NodeId nodeBeneath(NodeId launch, Loan& loan)
    {
        const auto [entry, added] = loan.nodes.try_emplace(launch);
        if (added) {
            entry->second =
                m_file.tree.child(launch, m_file.frames.intern({kGraphOriginFrames[toIndex(loan.origin)], {}}));
            for (const FrameId frame : loan.frames)
                entry->second = m_file.tree.child(entry->second, frame);
        }
        return entry->second;
    }

    void setArgs(GpuTrack& stream, std::uint32_t row, EventArgs args)
    {
        ArgsPool& pool = m_file.rank.argsPool;
        const EventArgs& own = pool[stream.argsAt(row)];
        args.grid = own.grid;
        args.block = own.block;
        args.registers = own.registers;
        args.sharedMemory = own.sharedMemory;
        args.bytes = own.bytes;
        if (args == own)
            return;
        const auto [entry, added] = m_argsIds.try_emplace(args, toId<ArgsId>(pool.rows.size()));
        if (added)
            pool.rows.push_back(args);
        stream.args.resize(stream.nodes.size(), kNoArgs);
        stream.args[row] = entry->second;
    }

    void lend(const GraphReplay& replay, std::vector<std::optional<Loan>>& loans, bool hasShapes)
    {
        for (std::size_t i = 0; i < replay.kernels.size(); ++i) {
            GpuTrack& stream = m_file.rank.streams[replay.kernels[i].track];
            const std::uint32_t row = replay.kernels[i].row;
            NodeId& node = stream.nodes[row];
            std::optional<GraphOrigin> origin;
            if (m_file.tree.parent(node) != replay.launch) {
                origin = GraphOrigin::Annotated;
            } else if (Loan* loan = loans.empty() || !loans[i] ? nullptr : &*loans[i]; loan && !loan->frames.empty()) {
                origin = loan->origin;
                node = m_file.tree.child(nodeBeneath(replay.launch, *loan), m_file.tree.frame(node));
                if (const std::optional<EventArgs>& args = loan->operatorArgs)
                    setArgs(stream, row, hasShapes ? *args : EventArgs{.continuesOperator = args->continuesOperator});
            }
            const Nanos duration = stream.ends[row] - stream.starts[row];
            ++m_kernels;
            m_time += duration;
            m_matchedTime += origin == GraphOrigin::Matched || origin == GraphOrigin::Annotated ? duration : 0;
            if (origin)
                ++m_counts[toIndex(*origin)];
        }
    }

    const Progress& m_progress;
    ImportedFile& m_file;
    std::vector<RecordedNames> m_names;
    std::vector<Lender> m_lenders; ///< beside m_names
    std::set<std::optional<std::int64_t>> m_sizes;
    bool m_sizesCountRequests = false;
    std::set<ReplayedNames> m_replayed;
    std::map<std::pair<const GraphCapture*, NodeId>, std::vector<FrameId>> m_stacks;
    std::map<std::pair<const ReplayedNames*, RecordingChooser::Choice>, std::vector<std::optional<Loan>>> m_loans;
    std::map<EventArgs, ArgsId> m_argsIds;

    std::array<std::int64_t, kGraphOriginFrames.size()> m_counts{};
    std::int64_t m_kernels = 0;
    Nanos m_time = 0;
    Nanos m_matchedTime = 0;
};

GraphCaptures capturesForRank(GraphCaptures captures, std::optional<int> rank)
{
    std::set<int> ranks;
    for (const auto& capture : captures) {
        if (capture->rank)
            ranks.insert(*capture->rank);
    }
    if (ranks.empty())
        return captures;
    const int chosen = rank && ranks.contains(*rank) ? *rank : *ranks.begin();
    std::erase_if(captures, [&](const auto& capture) { return capture->rank.value_or(chosen) != chosen; });
    return captures;
}

std::string nameOfCaptures(const GraphCaptures& captures)
{
    const std::string_view file = captures.front()->file;
    const std::string name(baseName(file).empty() ? file : baseName(file));
    return captures.size() == 1 ? name : fmt::format("{} and {} more", name, captures.size() - 1);
}

std::string whyNothingMatched(const GraphCaptures& captures, bool hasReplays)
{
    if (!hasReplays)
        return "this trace replays no graph";
    if (std::ranges::all_of(captures, [](const auto& capture) { return capture->recordings.empty(); }))
        return "no graph is captured in " + nameOfCaptures(captures);
    return "no replay fits a graph of " + nameOfCaptures(captures);
}

} // namespace

void borrowGraphStacks(const GraphCaptures& given, const Progress& progress, ImportedFile& file)
{
    if (file.rank.threads.empty() || (given.empty() && !(file.capturedGraphs && file.replaysGraphs)))
        return;
    const GraphCaptures captures =
        given.empty() ? GraphCaptures{file.capturedGraphs} : capturesForRank(given, file.rank.number);
    GraphBorrower borrower(captures, progress, file);
    borrower.lendTo(replaysOf(file, progress));
    followMovedKernels(file.rank);
    file.rank.hadGraphCapture = true;
    if (const std::string matched = borrower.describe(); !matched.empty())
        file.problems.report(ProblemKind::BorrowedStacks, {}, matched + ", from " + nameOfCaptures(captures));
    else if (!given.empty())
        file.problems.report(ProblemKind::UnmatchedGraphs, {}, whyNothingMatched(captures, file.replaysGraphs));
}

void followMovedKernels(Rank& rank)
{
    for (Collective& call : rank.collectives.calls) {
        if (call.work && call.work->onGpu)
            call.node = rank.streams[call.work->track].nodes[call.work->row];
    }
}

} // namespace ringfire
