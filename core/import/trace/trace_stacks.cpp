#include "core/import/trace/trace_stacks.h"

#include "core/base/text.h"
#include "core/import/trace/blocking_copies.h"
#include "core/import/trace/trace_cleanup.h"
#include "core/import/trace/trace_collectives.h"
#include "core/import/trace/trace_flows.h"
#include "core/import/trace/trace_graphs.h"
#include "core/import/trace/trace_launches.h"
#include "core/import/trace/trace_memory.h"
#include "core/import/trace/trace_steps.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

/// Follows one thread through time. Events may overlap in part, so a stack is not simply all that is
/// open: it is the open events that last to the new one's end.
///
/// An event is staggered if it outlasts an earlier one and a later one outlasts it, as with requests in flight. Each of
/// those that ends changes the stacks of all that began after it, so only the shortest few are kept as callers.
class StackBuilder {
public:
    StackBuilder(TreeBuilder& tree, const FrameTable& frames, const RawTrace& trace)
        : m_tree(tree)
        , m_frames(frames)
        , m_callStacks(trace.callStacks)
        , m_details(trace.details)
    {
    }

    /// The node of `event`, under the open events that last until `until`.
    NodeId add(const RawEvent& event, Nanos until)
    {
        while (!m_open.empty() && m_open.back().event.end <= event.start)
            m_open.pop_back();
        const bool nested = innermost().earliestEnd >= until;
        const Chain own = extend(nested ? innermost() : enclosing(event.start, until), event);
        if (event.end > event.start) {
            const bool outlastsEarlier = innermost().earliestEnd < until;
            m_open.push_back({event, nested ? own : extend(innermost(), event), outlastsEarlier});
            limits::kStackDepth.check(m_open.size());
        }
        return own.node;
    }

private:
    struct Chain {
        NodeId node = kRootNode;
        Nanos earliestEnd = INT64_MAX;
        std::uint32_t callStack = 0;
    };
    struct Open {
        RawEvent event;
        Chain chain; ///< of every open event down to this one
        bool outlastsEarlier = false;
        bool isStaggered = false;
    };

    [[nodiscard]] Chain innermost() const { return m_open.empty() ? Chain() : m_open.back().chain; }

    Chain extend(Chain chain, const RawEvent& event)
    {
        const std::uint32_t callStack = m_details[event.details].callStack;
        if (callStack != 0) {
            const std::vector<FrameId>& stack = m_callStacks[callStack];
            for (auto frame = std::ranges::mismatch(stack, m_callStacks[chain.callStack]).in1; frame != stack.end();
                 ++frame)
                chain.node = m_tree.child(chain.node, *frame);
            chain.callStack = callStack;
        }
        return {m_tree.child(chain.node, event.frame), std::min(chain.earliestEnd, event.end), chain.callStack};
    }

    /// Also closes the events that ended beneath one that is still open.
    Chain enclosing(Nanos now, Nanos until)
    {
        const auto lasts = [&](const Open& open) { return open.chain.earliestEnd >= until; };
        auto first = static_cast<std::size_t>(std::ranges::partition_point(m_open, lasts) - m_open.begin());
        if (markStaggered(first, now, until))
            first = std::min(first, dropLongestStaggered(now));
        const std::vector<Open> doubtful(m_open.begin() + static_cast<std::ptrdiff_t>(first), m_open.end());
        m_open.resize(first);
        Chain chain = innermost();
        for (Open open : doubtful) {
            if (open.event.end > now) {
                open.chain = extend(innermost(), open.event);
                m_open.push_back(open);
            }
            if (open.event.end >= until)
                chain = extend(chain, open.event);
        }
        return chain;
    }

    /// Marks those that an event from `now` to `until` staggers, which lie from `first` on. False if there is none.
    bool markStaggered(std::size_t first, Nanos now, Nanos until)
    {
        bool marked = false;
        for (Open& open : std::span(m_open).subspan(first)) {
            const bool isOutlasted = open.event.end > now && open.event.end < until;
            // Python's frames nest in each other, however many of them span the end of one step and the start of the
            // next.
            const bool isPython = m_frames.rows()[toIndex(open.event.frame)].kind == FrameKind::Python;
            if (open.outlastsEarlier && isOutlasted && !isPython) {
                open.isStaggered = true;
                marked = true;
            }
        }
        return marked;
    }

    /// Ends them at `now`, as far as later events are concerned. Returns the place of the first, or else the end.
    std::size_t dropLongestStaggered(Nanos now)
    {
        constexpr std::size_t kMostStaggered = 16;
        std::vector<std::size_t> staggered;
        for (std::size_t place = 0; place < m_open.size(); ++place) {
            if (m_open[place].isStaggered && m_open[place].event.end > now)
                staggered.push_back(place);
        }
        std::size_t first = m_open.size();
        if (staggered.size() <= kMostStaggered)
            return first;
        const auto lengthAt = [&](std::size_t place) { return m_open[place].event.end - m_open[place].event.start; };
        std::ranges::stable_sort(staggered, std::greater(), lengthAt);
        for (const std::size_t place : std::span(staggered).first(staggered.size() - kMostStaggered)) {
            m_open[place].event.end = now;
            first = std::min(first, place);
        }
        return first;
    }

    TreeBuilder& m_tree;
    const FrameTable& m_frames;
    const std::vector<std::vector<FrameId>>& m_callStacks;
    const std::vector<RawDetails>& m_details;
    std::vector<Open> m_open;
};

void copyTimes(const RawTrack& raw, const Progress& progress, Track& track)
{
    track.starts.reserve(raw.events.size());
    track.ends.reserve(raw.events.size());
    track.nodes.reserve(raw.events.size());
    for (const RawEvent& event : raw.events) {
        progress.throwIfCancelled(track.starts.size());
        track.starts.push_back(event.start);
        track.ends.push_back(event.end);
    }
}

void copyArgs(const RawTrack& raw, ArgsPoolBuilder& pool, const Progress& progress, Track& track)
{
    for (std::size_t row = 0; row < raw.events.size(); ++row) {
        progress.throwIfCancelled(row);
        const ArgsId id = pool.idOf(raw.events[row].details);
        if (id == kNoArgs)
            continue;
        if (track.args.empty())
            track.args.resize(raw.events.size(), kNoArgs);
        track.args[row] = id;
    }
}

void addThread(const RawTrack& raw, const RawTrace& trace, std::vector<Launch>& launches, const Progress& progress,
               ImportedFile& out)
{
    const auto kindOf = [&](const RawEvent& event) { return out.frames.rows()[toIndex(event.frame)].kind; };
    const bool hasPythonEvents =
        std::ranges::any_of(raw.events, [&](const RawEvent& e) { return kindOf(e) == FrameKind::Python; });
    const FrameId stepFrame = out.frames.intern({kStepFrame, {}, FrameKind::Annotation});
    const auto thread = static_cast<std::uint32_t>(out.rank.threads.size());
    Track& track = out.rank.threads.emplace_back();
    copyTimes(raw, progress, track);
    StackBuilder builder(out.tree, out.frames, trace);
    for (RawEvent event : raw.events) {
        const auto row = static_cast<std::uint32_t>(track.nodes.size());
        progress.throwIfCancelled(row);
        if (hasPythonEvents)
            event.details = 0; // its call stack would repeat those frames
        const bool isCall = kindOf(event) == FrameKind::Runtime;
        track.nodes.push_back(builder.add(event, std::max(isCall ? event.start : event.end, event.start + 1)));
        if (isCall && event.link != RawEvent::kNoLink)
            launches.push_back({event.link, thread, row});
        if (event.frame == stepFrame && event.link != RawEvent::kNoLink)
            out.rank.steps.push_back({event.link, {event.start, event.end}});
    }
}

/// Of "7", "stream 7" or "GPU 0".
template <typename Integer>
std::optional<Integer> numberAtEnd(std::string_view text)
{
    return parseInteger<Integer>(text.substr(text.find_last_not_of("0123456789") + 1));
}

void addStream(const RawTrack& raw, const LaunchIndex& launches, const Progress& progress, ImportedFile& out)
{
    GpuTrack& track = out.rank.streams.emplace_back();
    track.label = printable(raw.tid.starts_with("stream") ? raw.tid : "stream " + raw.tid);
    track.device = numberAtEnd<int>(raw.pid).value_or(0);
    track.process = launches.processOf(raw);
    copyTimes(raw, progress, track);
    track.works.reserve(raw.events.size());
    track.launchTimes.reserve(raw.events.size());
    track.launchThreads.reserve(raw.events.size());
    track.launchRows.reserve(raw.events.size());
    for (const RawEvent& event : raw.events) {
        progress.throwIfCancelled(track.nodes.size());
        const Launch* launch = launches.find(event.link, event.start, track.process);
        const Track* thread = launch ? &out.rank.threads[launch->thread] : nullptr;
        const NodeId caller =
            launch ? thread->nodes[launch->row] : out.tree.child(kRootNode, out.frames.intern({kNoLaunchFrame, {}}));
        track.nodes.push_back(out.tree.child(caller, event.frame));
        const Frame frame = out.frames[event.frame];
        const bool computes = frame.kind == FrameKind::Kernel && !isCopyKernel(frame.name);
        track.works.push_back(computes ? GpuWork::Compute : GpuWork::Copy); // until buildCollectives() knows better
        track.launchTimes.push_back(launch ? thread->starts[launch->row] : event.start);
        track.launchThreads.push_back(launch ? launch->thread : GpuTrack::kNoThread);
        track.launchRows.push_back(launch ? launch->row : 0);
    }
}

void noteGivenWork(const RawTrack& raw, const GpuTrack& stream, std::vector<GivenWork>& works)
{
    const StreamKey key{stream.device, numberAtEnd<std::int64_t>(raw.tid).value_or(-1)};
    for (std::uint32_t row = 0; row < raw.events.size(); ++row) {
        if (raw.events[row].link != RawEvent::kNoLink)
            works.push_back({raw.events[row].link, key, {true, *raw.index, row}});
    }
}

void findWaitingCalls(std::vector<RawWait>& waits, const LaunchIndex& launches, const ImportedFile& file)
{
    for (RawWait& wait : waits) {
        const Launch* call = launches.find(wait.correlation, wait.time, std::nullopt);
        if (!call)
            continue;
        const NodeId node = file.rank.threads[call->thread].nodes[call->row];
        if (!contains(file.frames[file.tree.frame(node)].name, "Query"))
            wait.call = {false, call->thread, call->row};
    }
}

/// Thread ids differ from rank to rank, so a label goes by role or name where it can.
std::string threadLabel(const RawTrack& raw)
{
    if (raw.pid == raw.tid && !raw.pid.empty())
        return "main thread";
    const std::string_view name = trimmed(raw.threadName);
    const std::size_t open = name.find(" (");
    if (name.starts_with("thread ") && open != std::string_view::npos && name.ends_with(')'))
        return printable(name.substr(open + 2, name.size() - open - 3)) + " thread";
    return printable(name.empty() ? "thread " + raw.tid : name);
}

/// The profiler sorts every track by its id, which says nothing. A stream's name and place are filed as a thread's.
void copyNamesAndOrder(const RawTrace& trace, Rank& rank)
{
    const auto describedBy = [&](const RawTrack& raw) -> const RawTrack& {
        const auto described = trace.tracks.find({false, raw.pid, raw.tid});
        return described == trace.tracks.end() || described->second.index ? raw : described->second;
    };
    const auto withoutSign = [](std::string_view number) { return number.substr(number.starts_with('-') ? 1 : 0); };
    const bool hasOwnOrder = std::ranges::any_of(trace.tracks, [&](const auto& entry) {
        const RawTrack& raw = entry.second;
        const std::optional<std::int64_t> index = describedBy(raw).sortIndex;
        return raw.index && index && withoutSign(std::to_string(*index)) != withoutSign(raw.tid);
    });
    for (const auto& [key, raw] : trace.tracks) {
        if (!raw.index)
            continue;
        Track& track = raw.onGpu ? rank.streams[*raw.index] : rank.threads[*raw.index];
        track.givenName = printable(trimmed(describedBy(raw).threadName));
        track.sortIndex = hasOwnOrder ? describedBy(raw).sortIndex : std::nullopt;
    }
}

} // namespace

void buildStacks(RawTrace& trace, std::string_view stepFrame, const Progress& progress, ImportedFile& out)
{
    // CUPTI leaves zeros in the record of work that it failed to time.
    constexpr Nanos kHour = 3'600'000'000'000;
    const bool isFarFromZero = std::ranges::any_of(trace.tracks, [](const auto& entry) {
        return !entry.second.events.empty() && entry.second.events.front().start > kHour;
    });
    ArgsPoolBuilder args(trace.details, trace.text, out.rank.argsPool);
    std::vector<Launch> calls;
    StepFinder steps(trace, stepFrame);
    GraphLog graphs(trace);
    for (auto& [key, raw] : trace.tracks) {
        if (raw.onGpu)
            continue;
        tidyTrack(raw, out.frames, out.problems, progress);
        if (raw.events.empty())
            continue;
        raw.index = out.rank.threads.size();
        addThread(raw, trace, calls, progress, out);
        Track& thread = out.rank.threads.back();
        thread.label = threadLabel(raw);
        copyArgs(raw, args, progress, thread);
        steps.noteThread(raw, progress);
        graphs.noteThread(raw, progress);
        findMemoryStacks(raw.memoryEvents, thread);
        raw.events = std::vector<RawEvent>();
    }
    const LaunchIndex launches(std::move(calls), trace, out.rank, progress);
    // A record of a wait does not say which process it is of.
    if (launches.isMerged())
        trace.waits.clear();

    for (auto& [key, raw] : trace.tracks) {
        if (!raw.onGpu)
            continue;
        if (isFarFromZero)
            std::erase_if(raw.events, [](const RawEvent& event) { return event.end == 0; });
        tidyTrack(raw, out.frames, out.problems, progress);
    }
    launches.linkLooseKernels(trace, out, progress);
    std::vector<GivenWork> works;
    for (auto& [key, raw] : trace.tracks) {
        if (!raw.onGpu || raw.events.empty())
            continue;
        raw.index = out.rank.streams.size();
        addStream(raw, launches, progress, out);
        copyArgs(raw, args, progress, out.rank.streams.back());
        graphs.noteStream(raw, out.rank.streams.back(), out);
        if (!trace.waits.empty())
            noteGivenWork(raw, out.rank.streams.back(), works);
        raw.events = std::vector<RawEvent>();
    }
    if (!out.rank.threads.empty() || !out.rank.streams.empty())
        out.rank.noCpuWork = out.tree.child(kRootNode, out.frames.intern({kNoCpuWorkFrame, {}}));
    copyNamesAndOrder(trace, out.rank);
    findWaitingCalls(trace.waits, launches, out);
    out.rank.edges = edgesOfWaits(trace.waits, works, out.rank.streams, progress);
    out.rank.recordsWaits = !trace.waits.empty() && namesItsEvents(trace.waits);

    std::ranges::stable_sort(out.rank.steps, {}, [](const Step& step) { return step.range.start; });
    buildTraceMemory(trace, progress, out);
    steps.finish(out);
    linkBackward(trace, progress, out);
    buildCollectives(trace, progress, out);
    markBlockingCopies(progress, out);
    graphs.finish(progress, out);
}

} // namespace ringfire
