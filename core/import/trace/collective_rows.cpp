#include "core/base/limits.h"
#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/import/trace/collective_draft.h"

#include <unordered_map>

namespace ringfire {
namespace {

/// Its size in bytes cannot overflow.
constexpr std::int64_t kMostSummedElements = std::int64_t{1} << 58;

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
        for (std::uint32_t group = 0; group < m_table.groups.size(); ++group)
            m_headerGroups.try_emplace(m_table.groups[group].name, group);
    }

    Collective write(const CollectiveDraft& draft)
    {
        const CallArguments said = mergedArguments(draft);
        Collective call;
        call.recordedName = keep(said.recordedName);
        const std::optional<CollectiveWord> recorded = draft.innermost->word->layer <= CollectiveLayer::Dispatcher
            ? std::nullopt
            : collectiveWordIn(said.recordedName);
        call.kind = recorded.value_or(*draft.innermost->word).kind;
        call.role = recorded.value_or(*draft.innermost->word).role;
        const CallEvent* annotation = draft.layer(CollectiveLayer::Backend);
        const bool hasOnlyRecord = draft.outermost->word->layer == CollectiveLayer::Record;
        if (!hasOnlyRecord)
            call.op = operatorOf(*draft.outermost);
        else if (annotation)
            call.op = operatorOf(*annotation);
        else
            call.op = call.recordedName;
        if (call.role != PeerRole::None)
            call.peer = said.peer ? said.peer : peerInTitle(annotation);
        call.sequence = said.sequence;
        call.dtype = call.kind == CollectiveKind::Barrier ? kNoText : keep(said.dtype);
        call.elementsIn = call.role == PeerRole::Receive ? 0 : said.elementsIn;
        call.elementsOut = call.role == PeerRole::Send ? 0 : said.elementsOut;
        if (call.kind == CollectiveKind::AllToAll)
            call.imbalance = said.imbalance;
        sumParts(draft, call);
        setGroup(said, call);
        setTimes(draft, call);
        setBackend(draft, call);
        return call;
    }

private:
    /// From "nccl:send 0->1" or "nccl:recv 1<-0".
    [[nodiscard]] std::optional<int> peerInTitle(const CallEvent* annotation) const
    {
        const std::string_view title = annotation ? m_file.frames[annotation->frame].name : "";
        const std::size_t arrow = std::min(title.find("->"), title.find("<-"));
        const auto peer = arrow == title.npos ? std::nullopt : parseInteger<std::uint16_t>(title.substr(arrow + 2));
        return peer ? std::optional<int>(*peer) : std::nullopt;
    }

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

    /// PyTorch records a list's whole as the rank's own chunk times the group's size, which is wrong for unequal
    /// chunks.
    static void sumParts(const CollectiveDraft& draft, Collective& call)
    {
        const bool gathers = call.kind == CollectiveKind::AllGather;
        if (!gathers && call.kind != CollectiveKind::ReduceScatter)
            return;
        std::optional<std::int64_t>& whole = gathers ? call.elementsOut : call.elementsIn;
        const auto isSized = [](const CallEvent* part) { return part->arguments->elementsIn.has_value(); };
        if (!draft.parts.empty() && std::ranges::all_of(draft.parts, isSized)) {
            call.parts = draft.parts.size();
            whole = 0;
            for (const CallEvent* part : draft.parts)
                whole = std::min(*whole + *part->arguments->elementsIn, kMostSummedElements);
            return;
        }
        // Where the parts are not recorded, their kernel still shows that the chunks differ.
        const CallEvent* kernel = draft.layer(CollectiveLayer::Kernel);
        const CollectiveKind partKind = gathers ? CollectiveKind::Broadcast : CollectiveKind::Reduce;
        const bool takesList = draft.innermost->word->name == (gathers ? "c10d::allgather_" : "c10d::reduce_scatter_");
        if (takesList && kernel && kernel->word->kind == partKind)
            whole.reset();
    }

    StringId keep(std::string_view text) { return m_table.text.intern(text); }

    StringId operatorOf(const CallEvent& event)
    {
        const auto [entry, added] = m_operators.try_emplace(event.frame);
        if (added)
            entry->second = keep(collectiveOperator(m_file.frames[event.frame], event.word->layer));
        return entry->second;
    }

    void setGroup(const CallArguments& said, Collective& call)
    {
        call.groupSize = said.groupSize;
        const bool gathers = call.kind == CollectiveKind::AllGather || call.kind == CollectiveKind::Gather;
        const bool scatters = call.kind == CollectiveKind::ReduceScatter || call.kind == CollectiveKind::Scatter;
        const std::int64_t chunk = (gathers ? call.elementsIn : call.elementsOut).value_or(0);
        const std::int64_t whole = (gathers ? call.elementsOut : call.elementsIn).value_or(0);
        if (!call.groupSize && call.parts == 0 && (gathers || scatters) && chunk > 0 && whole > 0 && whole % chunk == 0
            && whole / chunk <= limits::kMostRanks)
            call.groupSize = static_cast<int>(whole / chunk);
        call.groupInferred = said.groupName.empty();
        if (call.groupInferred)
            return;
        const auto [entry, added] = m_groups.try_emplace(asKey(said.groupName));
        if (added) {
            std::vector<ProcessGroup>& groups = m_table.groups;
            const auto listed = m_headerGroups.find(std::string(said.groupName));
            entry->second = listed == m_headerGroups.end() ? groups.size() : listed->second;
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
            if (work != shown && work->place.onGpu)
                call.otherKernels.push_back(work->place);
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

    [[nodiscard]] std::string_view backendOf(const CollectiveDraft& draft, const Collective& call) const
    {
        if (const CallEvent* annotation = draft.layer(CollectiveLayer::Backend)) {
            const std::string_view name = m_file.frames[annotation->frame].name;
            return name.substr(0, name.find(':'));
        }
        if (m_table.text[call.op].starts_with("symm_mem."))
            return "symm_mem";
        if (draft.work.empty())
            return {};
        const std::string kernel = lowerCase(m_file.frames[draft.work[0]->frame].name);
        if (contains(kernel, "rccl"))
            return "rccl";
        return contains(kernel, "nccl") ? "nccl" : "custom";
    }

    void setBackend(const CollectiveDraft& draft, Collective& call)
    {
        std::string_view backend = backendOf(draft, call);
        if (backend == "nccl" && m_isAmd)
            backend = "rccl";
        call.backend = keep(backend);
        if (call.work && call.work->onGpu)
            call.deviceNumber = m_file.rank.streams[call.work->track].device;
        if (call.deviceNumber || backend.ends_with("ccl") || backend == "symm_mem")
            call.device = keep("GPU");
        else if (backend == "gloo")
            call.device = keep("CPU");
    }

    ImportedFile& m_file;
    RankCollectives& m_table;
    bool m_isAmd = false;
    absl::flat_hash_map<FrameId, StringId> m_operators;
    absl::flat_hash_map<absl::string_view, std::uint32_t> m_groups; ///< that a call has named
    std::unordered_map<std::string, std::uint32_t> m_headerGroups;
};

} // namespace

void writeCollectives(const std::vector<CollectiveDraft>& drafts, const Progress& progress, ImportedFile& out)
{
    RankCollectives& table = out.rank.collectives;
    CallWriter writer(out);
    table.calls.reserve(drafts.size());
    for (const CollectiveDraft& draft : drafts) {
        progress.throwIfCancelled(table.calls.size());
        table.calls.push_back(writer.write(draft));
    }
    sortRuns(table.calls, [](const Collective& a, const Collective& b) { return a.called < b.called; }, progress);
}

} // namespace ringfire
