#include "core/import/trace_collectives.h"

#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/import/collective_draft.h"

#include <deque>

namespace ringfire {
namespace {

/// Finds the events of each collective.
class CallGatherer {
public:
    CallGatherer(ImportedFile& file, const Progress& progress)
        : m_file(file)
        , m_progress(progress)
        , m_threadDrafts(file.rank.threads.size())
    {
    }

    /// The drafts point into this object and into `trace`.
    std::vector<CollectiveDraft> gather(RawTrace& trace)
    {
        std::vector<const CallEvent*> kernels;
        for (auto& [key, raw] : trace.tracks) {
            if (!raw.index)
                continue;
            const std::vector<const CallEvent*> events = eventsOf(raw);
            if (raw.onGpu)
                kernels.insert(kernels.end(), events.begin(), events.end());
            else
                nest(events, *raw.index);
        }
        std::ranges::stable_sort(kernels, {}, [](const CallEvent* kernel) { return kernel->range.start; });
        for (const CallEvent* kernel : kernels)
            attachKernel(*kernel);
        attachGlooWork(std::move(m_workers), m_drafts);
        std::erase_if(m_drafts, [&](const CollectiveDraft& draft) { return wasOnlyTraced(draft); });
        return std::move(m_drafts);
    }

private:
    struct Open {
        const CallEvent* event;
        std::size_t draft;
    };

    /// In the order of the track's rows.
    std::vector<const CallEvent*> eventsOf(RawTrack& raw)
    {
        sortRuns(raw.calls, [](const RawCall& a, const RawCall& b) { return a.start < b.start; }, m_progress);
        const Track& track = m_file.rank.trackOf({raw.onGpu, *raw.index});
        std::vector<const CallEvent*> events;
        absl::flat_hash_map<FrameId, std::size_t> nextRows;
        for (const RawCall& call : raw.calls) {
            std::size_t& next = nextRows[call.frame];
            std::size_t row =
                std::lower_bound(track.starts.begin() + next, track.starts.end(), call.start) - track.starts.begin();
            const auto startsThen = [&] { return row < track.starts.size() && track.starts[row] == call.start; };
            while (startsThen() && m_file.tree.frame(track.nodes[row]) != call.frame)
                ++row;
            if (!startsThen())
                continue; // a begin that never ended
            next = row + 1;
            const auto [word, added] = m_words.try_emplace(call.frame);
            if (added)
                word->second = collectiveWordOf(m_file.frames[call.frame]).value_or(CollectiveWord());
            events.push_back(&m_events.emplace_back(CallEvent{{raw.onGpu, *raw.index, static_cast<std::uint32_t>(row)},
                                                              {call.start, track.ends[row]},
                                                              call.frame,
                                                              &word->second,
                                                              &call.arguments}));
        }
        std::ranges::sort(events, {}, [](const CallEvent* event) { return event->place.row; });
        return events;
    }

    std::size_t startDraft(const CallEvent* outermost, const CallEvent* innermost)
    {
        m_drafts.push_back({outermost, innermost});
        if (!innermost->place.onGpu)
            m_threadDrafts[innermost->place.track].push_back(m_drafts.size() - 1);
        return m_drafts.size() - 1;
    }

    /// An operator inside another is the same collective, unless it is the second there, as in a batch.
    void nest(const std::vector<const CallEvent*>& events, std::uint32_t thread)
    {
        std::vector<Open> open;
        for (const CallEvent* event : events) {
            m_progress.throwIfCancelled(m_drafts.size());
            const CollectiveLayer layer = event->word->layer;
            if (layer == CollectiveLayer::Record && !isCollectiveRecord(event->arguments->recordedName))
                continue;
            while (!open.empty() && open.back().event->range.end <= event->range.start)
                open.pop_back();
            const bool isGloo = m_file.frames[event->frame].name.starts_with("gloo:");
            if (open.empty() && isGloo && event->word->role == PeerRole::None) {
                m_workers.push_back(event);
                continue;
            }
            const bool isOperator = layer <= CollectiveLayer::Dispatcher;
            std::size_t draft = 0;
            if (open.empty())
                draft = startDraft(event, event);
            else if (draft = open.back().draft; isOperator && m_drafts[draft].innermost != open.back().event)
                draft = startDraft(m_drafts[draft].outermost, event);
            else if (isOperator)
                m_drafts[draft].innermost = event;
            if (const CallEvent*& slot = m_drafts[draft].layers[toIndex(layer)]; !slot || isOperator)
                slot = event;
            if (isGloo)
                m_drafts[draft].work.push_back(event);
            else if (isOperator || layer == CollectiveLayer::Record || open.empty())
                open.push_back({event, draft});
        }
        std::ranges::stable_sort(m_threadDrafts[thread], {},
                                 [&](std::size_t i) { return m_drafts[i].innermost->range.start; });
    }

    /// Records also mark waits, the making of a group and the end of a batch.
    bool isCollectiveRecord(std::string_view name)
    {
        const auto [entry, added] = m_recordNames.try_emplace(asKey(name));
        if (added)
            entry->second = collectiveWordIn(name).has_value();
        return entry->second;
    }

    void attachKernel(const CallEvent& kernel)
    {
        GpuTrack& stream = m_file.rank.streams[kernel.place.track];
        stream.works[kernel.place.row] = GpuWork::Communication;
        std::vector<std::size_t> owners;
        if (const std::uint32_t thread = stream.launchThreads[kernel.place.row]; thread != GpuTrack::kNoThread) {
            const NodeId launch = m_file.tree.parent(stream.nodes[kernel.place.row]);
            const bool inGraph = contains(m_file.frames[m_file.tree.frame(launch)].name, "GraphLaunch");
            owners = callersAt(thread, stream.launchTimes[kernel.place.row], inGraph);
        }
        if (owners.empty())
            owners.push_back(startDraft(&kernel, &kernel));
        for (std::uint32_t i = 0; i < owners.size(); ++i) {
            CollectiveDraft& draft = m_drafts[owners[i]];
            draft.work.push_back(&kernel);
            draft.batchSize = owners.size();
            draft.batchIndex = i;
            if (owners.size() == 1 && !draft.layer(CollectiveLayer::Kernel))
                draft.layers[toIndex(CollectiveLayer::Kernel)] = &kernel;
        }
    }

    /// The call around a launch or else, since a batch is launched after its last call, the sends and
    /// receives just before it that have no kernel.
    [[nodiscard]] std::vector<std::size_t> callersAt(std::uint32_t thread, Nanos time, bool inGraph) const
    {
        const std::vector<std::size_t>& drafts = m_threadDrafts[thread];
        auto at = std::ranges::upper_bound(drafts, time, {},
                                           [&](std::size_t i) { return m_drafts[i].innermost->range.start; });
        if (at != drafts.begin() && time <= m_drafts[at[-1]].innermost->range.end)
            return {at[-1]};
        std::vector<std::size_t> batch;
        for (; !inGraph && at != drafts.begin(); --at) {
            const CollectiveDraft& draft = m_drafts[at[-1]];
            if (!draft.work.empty()
                || (draft.innermost->word->kind != CollectiveKind::SendRecv && !isPeerRecord(draft)))
                break;
            batch.push_back(at[-1]);
        }
        return batch;
    }

    static bool isPeerRecord(const CollectiveDraft& draft)
    {
        const std::string_view name = draft.innermost->arguments->recordedName;
        return name == "send" || name == "recv";
    }

    /// The compiler calls operators on fake tensors, which sends nothing.
    [[nodiscard]] bool wasOnlyTraced(const CollectiveDraft& draft) const
    {
        if (!draft.work.empty() || draft.layer(CollectiveLayer::Backend) || draft.layer(CollectiveLayer::Record))
            return false;
        const EventPlace place = draft.innermost->place;
        for (NodeId node = m_file.rank.trackOf(place).nodes[place.row]; node != kRootNode;
             node = m_file.tree.parent(node)) {
            if (m_file.frames[m_file.tree.frame(node)].name.ends_with("(dynamo_timed)"))
                return true;
        }
        return false;
    }

    ImportedFile& m_file;
    const Progress& m_progress;
    std::map<FrameId, CollectiveWord> m_words;
    absl::flat_hash_map<absl::string_view, bool> m_recordNames;
    std::deque<CallEvent> m_events;
    std::vector<const CallEvent*> m_workers;
    std::vector<CollectiveDraft> m_drafts;
    std::vector<std::vector<std::size_t>> m_threadDrafts;
};

/// Turns drafts into rows.
class CallWriter {
public:
    explicit CallWriter(ImportedFile& file)
        : m_file(file)
        , m_table(file.rank.collectives)
    {
        for (std::size_t i = 0; i < file.frames.size() && !m_isAmd; ++i) {
            const Frame frame = file.frames[toId<FrameId>(i)];
            m_isAmd = frame.kind == FrameKind::Runtime && frame.name.starts_with("hip");
        }
    }

    Collective write(const CollectiveDraft& draft)
    {
        const CallArguments said = mergedArguments(draft);
        Collective call;
        call.recordedName = said.recordedName;
        const std::optional<CollectiveWord> recorded = draft.innermost->word->layer <= CollectiveLayer::Dispatcher
            ? std::nullopt
            : collectiveWordIn(said.recordedName);
        call.kind = recorded.value_or(*draft.innermost->word).kind;
        call.role = recorded.value_or(*draft.innermost->word).role;
        const CallEvent* annotation = draft.layer(CollectiveLayer::Backend);
        const bool hasOnlyRecord = draft.outermost->word->layer == CollectiveLayer::Record;
        call.op = !hasOnlyRecord ? operatorOf(*draft.outermost)
            : annotation         ? operatorOf(*annotation)
                                 : said.recordedName;
        call.peer = call.role == PeerRole::None ? std::nullopt : said.peer;
        call.sequence = said.sequence;
        call.dtype = call.kind == CollectiveKind::Barrier ? std::string_view() : said.dtype;
        call.elementsIn = call.role == PeerRole::Receive ? 0 : said.elementsIn;
        call.elementsOut = call.role == PeerRole::Send ? 0 : said.elementsOut;
        if (call.kind == CollectiveKind::AllToAll)
            call.imbalance = said.imbalance;
        setGroup(said, call);
        setTimes(draft, call);
        setBackend(draft, call);
        return call;
    }

private:
    /// What PyTorch recorded about the collective comes before what the shapes of its operators suggest.
    static CallArguments mergedArguments(const CollectiveDraft& draft)
    {
        using enum CollectiveLayer;
        CallArguments all;
        for (const CollectiveLayer layer : {Record, Kernel, Dispatcher, Functional, Backend}) {
            const CallEvent* event = draft.layer(layer);
            if (!event)
                continue;
            const CallArguments& own = *event->arguments;
            const auto fill = [&](auto field) {
                if (all.*field == std::remove_cvref_t<decltype(all.*field)>())
                    all.*field = own.*field;
            };
            // Gloo runs a reduce-scatter as all-reduces, whose sizes are not the call's.
            if (layer != Backend || event->word->kind == draft.innermost->word->kind) {
                fill(&CallArguments::elementsIn);
                fill(&CallArguments::elementsOut);
            }
            for (const auto field : {&CallArguments::dtype, &CallArguments::recordedName, &CallArguments::groupName,
                                     &CallArguments::groupDescription, &CallArguments::groupRanks})
                fill(field);
            fill(&CallArguments::sequence);
            fill(&CallArguments::groupSize);
            fill(&CallArguments::peer);
            fill(&CallArguments::imbalance);
        }
        return all;
    }

    std::string_view keep(std::string_view text) { return (*m_table.text)[m_table.text->intern(text)]; }

    std::string_view operatorOf(const CallEvent& event)
    {
        std::string_view& name = m_operators[event.frame];
        return name.empty() ? name = keep(collectiveOperator(m_file.frames[event.frame], event.word->layer)) : name;
    }

    void setGroup(const CallArguments& said, Collective& call)
    {
        call.groupSize = said.groupSize;
        const bool gathers = call.kind == CollectiveKind::AllGather || call.kind == CollectiveKind::Gather;
        const bool scatters = call.kind == CollectiveKind::ReduceScatter || call.kind == CollectiveKind::Scatter;
        const std::int64_t chunk = (gathers ? call.elementsIn : call.elementsOut).value_or(0);
        const std::int64_t whole = (gathers ? call.elementsOut : call.elementsIn).value_or(0);
        constexpr std::int64_t kMostRanks = 1 << 20;
        if (!call.groupSize && (gathers || scatters) && chunk > 0 && whole > 0 && whole % chunk == 0
            && whole / chunk <= kMostRanks)
            call.groupSize = static_cast<int>(whole / chunk);
        call.groupInferred = said.groupName.empty();
        if (call.groupInferred)
            return;
        const auto [entry, added] = m_groups.try_emplace(asKey(said.groupName));
        if (added) {
            std::vector<ProcessGroup>& groups = m_table.groups;
            entry->second = std::ranges::find(groups, said.groupName, &ProcessGroup::name) - groups.begin();
            if (entry->second == groups.size())
                groups.push_back({std::string(said.groupName), std::string(said.groupDescription), {}, said.groupSize});
            if (ProcessGroup& group = groups[entry->second]; group.ranks.empty())
                group.ranks = readGroupRanks(said.groupRanks, group.size);
        }
        call.group = entry->second;
    }

    void setTimes(const CollectiveDraft& draft, Collective& call) const
    {
        const Rank& rank = m_file.rank;
        const auto length = [](const CallEvent* event) { return event->range.end - event->range.start; };
        const CallEvent* shown = draft.work.empty() ? draft.innermost : std::ranges::max(draft.work, {}, length);
        call.node = rank.trackOf(shown->place).nodes[shown->place.row];
        call.called = draft.innermost->range.start;
        if (!draft.innermost->place.onGpu
            && (draft.innermost != shown || draft.work.empty() || call.role != PeerRole::None))
            call.call = draft.innermost->place;
        if (draft.work.empty())
            return;
        call.work = shown->place;
        call.run = draft.work[0]->range;
        Nanos sum = 0;
        for (const CallEvent* work : draft.work) {
            call.run = {std::min(call.run.start, work->range.start), std::max(call.run.end, work->range.end)};
            sum += length(work);
        }
        if (!shown->place.onGpu) {
            call.duration = call.run.end - call.run.start;
            if (call.call)
                call.launchDelay = call.run.start - call.called;
            return;
        }
        call.duration = (sum + draft.batchIndex) / draft.batchSize;
        const EventPlace first = draft.work[0]->place;
        const GpuTrack& stream = rank.streams[first.track];
        const std::uint32_t thread = stream.launchThreads[first.row];
        if (thread == GpuTrack::kNoThread)
            return;
        const Nanos launched = stream.launchTimes[first.row];
        call.launchDelay = std::max<Nanos>(call.run.start - launched, 0);
        if (!call.call) {
            const std::vector<Nanos>& starts = rank.threads[thread].starts;
            call.called = launched;
            call.call = {false, thread,
                         static_cast<std::uint32_t>(std::ranges::upper_bound(starts, launched) - starts.begin() - 1)};
        }
    }

    void setBackend(const CollectiveDraft& draft, Collective& call)
    {
        if (const CallEvent* annotation = draft.layer(CollectiveLayer::Backend)) {
            const std::string_view name = m_file.frames[annotation->frame].name;
            call.backend = keep(name.substr(0, name.find(':')));
        } else if (call.op.starts_with("symm_mem.")) {
            call.backend = "symm_mem";
        } else if (!draft.work.empty()) {
            const std::string name = lowerCase(m_file.frames[draft.work[0]->frame].name);
            call.backend = contains(name, "rccl") ? "rccl" : contains(name, "nccl") ? "nccl" : "custom";
        }
        if (call.backend == "nccl" && m_isAmd)
            call.backend = "rccl";
        if (call.work && call.work->onGpu)
            call.deviceNumber = m_file.rank.streams[call.work->track].device;
        if (call.deviceNumber || call.backend.ends_with("ccl") || call.backend == "symm_mem")
            call.device = "GPU";
        else if (call.backend == "gloo")
            call.device = "CPU";
    }

    ImportedFile& m_file;
    RankCollectives& m_table;
    bool m_isAmd = false;
    absl::flat_hash_map<FrameId, std::string_view> m_operators;
    absl::flat_hash_map<absl::string_view, std::uint32_t> m_groups;
};

void setBytes(Collective& call)
{
    using enum CollectiveKind;
    if (call.kind == Barrier) {
        call.elementsIn = call.elementsOut = call.bytes = call.bytesIn = call.bytesOut = 0;
        return;
    }
    const std::optional<ElementType> type = elementTypeNamed(call.dtype);
    if (!type)
        return;
    const auto inBytes = [&](std::optional<std::int64_t> elements) {
        return elements ? std::optional(*elements * type->size) : std::nullopt;
    };
    call.bytesIn = inBytes(call.elementsIn);
    call.bytesOut = inBytes(call.elementsOut);
    const bool gathers = call.kind == AllGather || call.kind == Gather;
    if (!gathers && call.kind != ReduceScatter && call.kind != Scatter) {
        call.bytes = call.role == PeerRole::Send ? call.bytesIn
            : call.role == PeerRole::Receive     ? call.bytesOut
                                                 : std::max(call.bytesIn, call.bytesOut);
        return;
    }
    const std::optional<Bytes> chunk = gathers ? call.bytesIn : call.bytesOut;
    const std::optional<Bytes> whole = gathers ? call.bytesOut : call.bytesIn;
    // Lists of lists have no shapes, and only the root of a gather or a scatter holds the whole.
    call.bytesInferred = !whole || whole < chunk;
    Bytes product = 0;
    if (!call.bytesInferred)
        call.bytes = whole;
    else if (chunk && call.groupSize && !__builtin_mul_overflow(*chunk, *call.groupSize, &product))
        call.bytes = product;
}

} // namespace

void buildCollectives(RawTrace& trace, const Progress& progress, ImportedFile& out)
{
    RankCollectives& table = out.rank.collectives;
    table.text = trace.text;
    CallGatherer gatherer(out, progress);
    const std::vector<CollectiveDraft> drafts = gatherer.gather(trace);
    CallWriter writer(out);
    table.calls.reserve(drafts.size());
    for (const CollectiveDraft& draft : drafts) {
        progress.throwIfCancelled(table.calls.size());
        table.calls.push_back(writer.write(draft));
    }
    sortRuns(table.calls, [](const Collective& a, const Collective& b) { return a.called < b.called; }, progress);
    placeCollectives(out, progress);

    std::vector<std::int64_t> threadIds(out.rank.threads.size());
    for (const auto& [key, raw] : trace.tracks) {
        if (raw.index && !raw.onGpu)
            threadIds[*raw.index] = parseInteger<std::int64_t>(raw.tid).value_or(*raw.index);
    }
    inferGroups(out.rank, threadIds, out.worldSize);
    for (Collective& call : table.calls)
        setBytes(call);
}

} // namespace ringfire
