#include "core/import/flight/flight_importer.h"

#include "core/base/text.h"
#include "core/import/flight/flight_dump.h"
#include "core/io/pickle.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <set>
#include <unordered_map>

namespace ringfire {
namespace {

/// What a `profiling_name` says.
struct EntryName {
    std::string_view op;
    std::optional<CollectiveKind> kind;
    PeerRole role = PeerRole::None;
    std::optional<int> self, peer; ///< as ranks of the group
    bool endsBatch = false;
};

EntryName readEntryName(std::string_view name)
{
    static const RE2 kPeers(R"( (\d{1,7})(?:->|<-)(\d{1,7})$)", RE2::Latin1);
    EntryName result{name.substr(0, name.find(' '))};
    result.endsBatch = result.op.ends_with(":coalesced");
    if (const auto word = collectiveWordIn(result.op.substr(result.op.find(':') + 1))) {
        result.kind = word->kind;
        result.role = word->role;
    }
    if (int self = 0, peer = 0; RE2::PartialMatch(re2::StringPiece(name.data(), name.size()), kPeers, &self, &peer)) {
        result.self = self;
        result.peer = peer;
    }
    return result;
}

/// Resetting the recorder puts `record_id` back to 0, but the groups go on counting and keep their status.
bool reachesBackToStart(const Dump& dump)
{
    const std::vector<DumpEntry>& entries = dump.entries;
    if (entries.empty())
        return dump.statuses.empty();
    if (entries[0].recordId != 0 || entries.back().recordId != std::ssize(entries) - 1)
        return false;
    std::set<std::optional<std::int64_t>> groups;
    std::set<std::optional<std::int64_t>> groupsWithPeerCalls;
    for (const DumpEntry& entry : entries) {
        const bool isFirst = groups.insert(entry.groupId).second;
        const bool isFirstPeerCall = entry.isPeerToPeer && groupsWithPeerCalls.insert(entry.groupId).second;
        if ((isFirst && entry.collectiveSequence > 1) || ((isFirst || isFirstPeerCall) && entry.peerSequence > 1))
            return false;
    }
    return std::ranges::none_of(dump.statuses, [&](const auto& status) {
        return status.second.enqueued > 0 && !groups.contains(status.first);
    });
}

/// Turns entries into calls, and settles what the dump leaves unsaid: its groups, its rank and what has finished.
class FlightBuilder {
public:
    FlightBuilder(Dump dump, ImportedFile& out)
        : m_dump(std::move(dump))
        , m_out(out)
    {
    }

    void build(const Progress& progress)
    {
        const std::vector<DumpEntry>& entries = m_dump.entries;
        m_record->finishedMeansSuccess = std::ranges::any_of(
            entries, [](const DumpEntry& entry) { return entry.completed || entry.name.starts_with("nccl:"); });
        m_record->onlyUnfinished =
            std::ranges::none_of(entries, [&](const DumpEntry& entry) { return hasEnded(entry); });
        m_record->isWhole = reachesBackToStart(m_dump);
        m_record->isCutShort = m_dump.lacksNewestEntries;
        m_record->libraryVersion = m_dump.libraryVersion;
        for (FlightGroup& config : m_dump.configs) {
            if (!config.ranks.empty())
                m_record->fewestRanks = std::max(m_record->fewestRanks, std::ranges::max(config.ranks) + 1);
            narrowRanks(config.ranks);
            if (config.name.empty())
                m_namelessRanks = std::move(config.ranks);
            else if (m_groupsByName.try_emplace(config.name, m_record->groups.size()).second)
                addGroup(std::move(config));
        }
        for (std::size_t i = 0; i < entries.size(); ++i) {
            progress.throwIfCancelled(i);
            addEntry(entries[i]);
        }
        attachStatuses();
        settleFinished();
        settleRank();
        writeRows(progress);
        m_record->text = std::move(m_dump.text);
        m_out.rank.flight = std::move(m_record);
    }

private:
    struct GroupState {
        std::optional<std::int64_t> id; ///< `pg_id`
        std::optional<std::size_t> firstCall, lastCall;
        std::vector<std::size_t> batch; ///< the newest sends and receives that share a number
        FlightParts* parts = nullptr; ///< of the last call
        bool isUntimed = false; ///< its newest completed entry was never seen to start
    };
    /// What a call has beyond the record.
    struct Extra {
        NodeId stack{};
        std::optional<Nanos> duration;
    };

    [[nodiscard]] bool hasEnded(const DumpEntry& entry) const
    {
        return m_record->finishedMeansSuccess ? entry.completed : entry.retired;
    }

    /// The parts of a batch stay "scheduled" for ever, and a dump of the active calls may lack the entry that ends it.
    [[nodiscard]] std::optional<bool> hasStarted(const DumpEntry& entry, std::uint32_t group, bool mayBePart) const
    {
        if (entry.started)
            return true;
        if (m_states[group].isUntimed || (mayBePart && m_record->onlyUnfinished))
            return std::nullopt;
        return false;
    }

    void addGroup(FlightGroup group)
    {
        m_record->groups.push_back(std::move(group));
        m_states.emplace_back();
    }

    /// A rank belongs to every group that it lists.
    void narrowRanks(std::vector<int> ranks)
    {
        if (ranks.empty())
            return;
        std::ranges::sort(ranks);
        std::vector<int>& possible = m_record->possibleRanks;
        if (m_hasNarrowed)
            std::erase_if(possible, [&](int rank) { return !std::ranges::binary_search(ranks, rank); });
        else
            possible = std::move(ranks);
        m_hasNarrowed = true;
    }

    std::uint32_t groupOf(const DumpEntry& entry)
    {
        std::vector<FlightGroup>& groups = m_record->groups;
        const auto [place, added] = m_groupsByName.try_emplace(std::string(entry.groupName), groups.size());
        if (added) {
            addGroup({std::string(entry.groupName), std::string(entry.groupDescription)});
        } else if (m_states[place->second].id && m_states[place->second].id != entry.groupId) {
            // It was destroyed and made again, and counts from 1 once more.
            FlightGroup& old = groups[place->second];
            FlightGroup again{old.name, old.description, std::exchange(old.ranks, {})};
            old.comparable = false;
            place->second = groups.size();
            addGroup(std::move(again));
        }
        m_states[place->second].id = entry.groupId;
        return static_cast<std::uint32_t>(place->second);
    }

    void addEntry(const DumpEntry& entry)
    {
        const auto [known, added] = m_names.try_emplace(entry.name.data());
        const EntryName& name = added ? known->second = readEntryName(entry.name) : known->second;
        const std::uint32_t group = groupOf(entry);
        GroupState& state = m_states[group];
        std::vector<FlightCall>& calls = m_record->calls;
        if (entry.completed)
            state.isUntimed = !entry.started;
        if (name.endsBatch && !state.batch.empty() && calls[state.batch[0]].sequence == entry.peerSequence)
            return endBatch(entry, group);

        FlightCall call{name.op, {}, entry.site, entry.collectiveSequence, entry.created};
        call.group = group;
        call.kind = entry.isPeerToPeer ? CollectiveKind::SendRecv : name.kind;
        call.finished = hasEnded(entry);
        call.started = hasStarted(entry, group, entry.isPeerToPeer);
        setTensors(entry, name.role, call);
        if (call.isPeerToPeer()) {
            call.sequence = entry.peerSequence;
            call.role = name.role;
            call.peer = name.peer;
            const std::vector<int>& ranks = m_record->groups[group].ranks;
            if (name.self && std::cmp_less(*name.self, ranks.size()))
                narrowRanks({ranks[*name.self]});
            if (!state.batch.empty() && calls[state.batch[0]].sequence != call.sequence)
                state.batch.clear();
            state.batch.push_back(calls.size());
        } else {
            state.batch.clear();
            if (state.lastCall && !calls[*state.lastCall].isPeerToPeer()
                && calls[*state.lastCall].sequence == call.sequence)
                return coalesce(call, entry, name.endsBatch);
        }
        state.firstCall = state.firstCall.value_or(calls.size());
        state.lastCall = calls.size();
        state.parts = nullptr;
        calls.push_back(call);
        m_extras.push_back({entry.stack, entry.duration});
    }

    /// The sends and receives of a batch are never updated. The entry that ends it speaks for them.
    void endBatch(const DumpEntry& entry, std::uint32_t group)
    {
        const std::vector<std::size_t> batch = std::exchange(m_states[group].batch, {});
        m_record->groups[group].comparable &= entry.isPeerToPeer;
        for (const std::size_t index : batch) {
            m_record->calls[index].finished = hasEnded(entry);
            m_record->calls[index].started = hasStarted(entry, group, false);
            if (entry.duration)
                m_extras[index].duration = *entry.duration / std::ssize(batch);
        }
    }

    /// The parts of one collective share its number, and the last has its state. An uneven all-gather is a
    /// broadcast from each rank, so parts do not add up to the size of any one operation.
    void coalesce(const FlightCall& part, const DumpEntry& entry, bool endsCall)
    {
        GroupState& state = m_states[part.group];
        const std::size_t index = *state.lastCall;
        FlightCall& whole = m_record->calls[index];
        if (!state.parts) {
            m_record->parts.push_back({{whole}, state.firstCall != index || m_record->isWhole});
            state.parts = &m_record->parts.back();
            whole.parts = state.parts;
        }
        state.parts->hasLast = endsCall;
        if (!endsCall)
            state.parts->calls.push_back(part);
        whole.started = hasStarted(entry, part.group, !endsCall);
        if (part.kind) {
            whole.op = part.op;
            whole.kind = part.kind;
        }
        whole.elementsIn = whole.elementsOut = std::nullopt;
        whole.finished = part.finished;
        m_extras[index].duration = entry.duration;
    }

    static void setTensors(const DumpEntry& entry, PeerRole role, FlightCall& call)
    {
        using enum CollectiveKind;
        if (call.kind == Barrier)
            return;
        DumpEntry::Tensors in = entry.input;
        DumpEntry::Tensors out = entry.output;
        std::string_view dtype = in.dtype.empty() ? out.dtype : in.dtype;
        if (call.kind == Gather || call.kind == Scatter) {
            // Off the root one side is a placeholder, and backends differ in which. The chunk is the smaller.
            if (in.elements <= 0 || (out.elements > 0 && out.elements < in.elements))
                std::swap(in, out);
            dtype = in.dtype;
            if (out.elements <= in.elements)
                out.elements.reset();
            if (call.kind == Scatter)
                std::swap(in, out);
        }
        const std::optional<ElementType> type = elementTypeNamed(dtype);
        call.dtype = type ? type->name : dtype;
        call.elementsIn = role == PeerRole::Receive ? 0 : in.elements;
        call.elementsOut = role == PeerRole::Send ? 0 : out.elements;
    }

    /// `pg_status` is keyed by an id that only entries tie to a name. Both ids and numeric names count up as
    /// groups are made, so where there are as many of each, their order ties the rest.
    void attachStatuses()
    {
        std::map<std::int64_t, std::size_t> byNumber;
        for (std::size_t index = 0; index < m_states.size(); ++index) {
            if (const auto number = parseInteger<std::int64_t>(m_record->groups[index].name))
                byNumber[*number] = index;
        }
        const auto fits = [&](const auto& group, const auto& status) {
            return m_states[group.second].id.value_or(status.first) == status.first;
        };
        if (byNumber.size() == m_states.size() && std::ranges::equal(byNumber, m_dump.statuses, fits)) {
            auto status = m_dump.statuses.begin();
            for (const auto& [number, index] : byNumber)
                m_states[index].id = status++->first;
        }
        for (std::size_t index = 0; index < m_states.size(); ++index) {
            if (const auto status = m_dump.statuses.find(m_states[index].id.value_or(-1));
                status != m_dump.statuses.end()) {
                m_record->groups[index].lastEnqueued = status->second.enqueued;
                m_record->groups[index].lastCompleted = status->second.completed;
            }
        }
    }

    /// A dump of the active calls keeps the parts of a batch after the batch has gone. And a group's collectives
    /// run in order on a GPU, so one that has finished vouches for those before it.
    void settleFinished()
    {
        std::vector<FlightCall>& calls = m_record->calls;
        std::vector<bool> laterFinished(m_states.size());
        for (std::size_t index = calls.size(); m_record->finishedMeansSuccess && index-- > 0;) {
            FlightCall& call = calls[index];
            const FlightGroup& group = m_record->groups[call.group];
            const FlightCall& last = calls[*m_states[call.group].lastCall];
            const bool statusApplies = m_record->onlyUnfinished && last.isPeerToPeer() == call.isPeerToPeer()
                && group.lastEnqueued == last.sequence && group.lastCompleted <= group.lastEnqueued;
            call.finished |= statusApplies && call.sequence <= group.lastCompleted;
            if (!call.isPeerToPeer())
                laterFinished[call.group] = call.finished |= laterFinished[call.group];
        }
    }

    void settleRank()
    {
        if (m_record->possibleRanks.size() == 1)
            m_out.rank.number = m_record->possibleRanks[0];
        for (const FlightGroup& group : m_record->groups) {
            if (group.isDefault() && std::ssize(group.ranks) == m_record->fewestRanks && !group.ranks.empty())
                m_out.worldSize = m_record->fewestRanks;
        }
    }

    /// Gloo lists the ranks of its newest group alone, and under no name.
    [[nodiscard]] std::optional<int> sizeOf(const FlightGroup& group) const
    {
        const bool isOnlyGroup = m_record->groups.size() == 1 && m_dump.statuses.size() <= 1
            && (!group.isDefault() || std::ssize(m_namelessRanks) == m_record->fewestRanks);
        const std::size_t size = group.ranks.empty() && isOnlyGroup ? m_namelessRanks.size() : group.ranks.size();
        return size > 0 ? std::optional(static_cast<int>(size)) : std::nullopt;
    }

    NodeId synthetic(NodeId parent, std::string_view name, FrameKind kind = FrameKind::Annotation)
    {
        return m_out.tree.child(parent, m_out.frames.intern({name, {}, kind}));
    }

    void writeRows(const Progress& progress)
    {
        RankCollectives& table = m_out.rank.collectives;
        const auto keep = [&](std::string_view text) { return table.text.intern(text); };
        std::vector<std::string> titles;
        titles.reserve(m_record->groups.size());
        for (const FlightGroup& group : m_record->groups) {
            // Groups that were split from one parent may share a name.
            const std::string key = fmt::format("dump {} {}", group.name, group.ranks.empty() ? 0 : group.ranks[0]);
            table.groups.push_back({group.name, group.description, {}, sizeOf(group), {}, group.comparable ? key : ""});
            titles.push_back(group.name.empty() ? "unknown group" : "group " + group.label());
        }
        std::map<NodeId, Weight> counts;
        table.calls.reserve(m_extras.size());
        for (std::size_t index = 0; index < m_extras.size(); ++index) {
            progress.throwIfCancelled(index);
            const FlightCall& call = m_record->calls[index];
            Collective& row = table.calls.emplace_back(Collective{keep(call.op), {}, call.kind, call.role, call.peer});
            row.group = call.group;
            row.groupSize = table.groups[call.group].size;
            row.sequence = call.sequence;
            row.dtype = keep(call.dtype);
            row.elementsIn = call.elementsIn;
            row.elementsOut = call.elementsOut;
            setCollectiveBytes(row, table.text);
            const std::string_view backend = contains(call.op, ":") ? call.op.substr(0, call.op.find(':')) : "";
            row.backend = keep(backend);
            if (backend.ends_with("ccl"))
                row.device = keep("GPU");
            else if (backend == "gloo")
                row.device = keep("CPU");
            row.called = call.created;
            row.duration = m_extras[index].duration;
            row.run = {row.called, row.called + row.duration.value_or(0)};
            const NodeId stack = m_extras[index].stack;
            row.node = synthetic(stack != kRootNode ? stack : synthetic(kRootNode, titles[call.group]), call.op,
                                 FrameKind::Op);
            if (!call.finished)
                row.node = synthetic(row.node, "[unfinished]");
            ++counts[row.node];
        }
        // A dump with no entries still has a metric, whose total is 0.
        if (counts.empty())
            counts[synthetic(kRootNode, "[no recorded calls]")] = 0;
        for (const auto& [node, count] : counts)
            m_out.rank.samples.push_back({node, count});
    }

    Dump m_dump;
    ImportedFile& m_out;
    std::shared_ptr<FlightRecord> m_record = std::make_shared<FlightRecord>();
    std::vector<GroupState> m_states; ///< by group
    std::vector<Extra> m_extras; ///< by call
    std::unordered_map<std::string, std::size_t> m_groupsByName;
    absl::flat_hash_map<const char*, EntryName> m_names;
    std::vector<int> m_namelessRanks;
    bool m_hasNarrowed = false;
};

} // namespace

bool looksLikeFlightDump(std::string_view head)
{
    // Traces have a pg_config too, and a snapshot's frames may have any name. So the first key decides.
    static const RE2 kJsonStart(
        R"re(\s*\{\s*"(?:version|comm_lib_version|nccl_version|nccl_comm_state|entries|pg_config|pg_status)")re",
        RE2::Latin1);
    static const RE2 kPickleStart(
        R"((?s).{4,40}?(?:version|comm_lib_version|nccl_version|nccl_comm_state|entries|pg_config|pg_status))",
        RE2::Latin1);
    const bool isPickle = looksLikePickle(head);
    re2::StringPiece start(head.data(), head.size());
    return RE2::Consume(&start, isPickle ? kPickleStart : kJsonStart) && !contains(head, "traceEvents")
        && (contains(head, "pg_config") || contains(head, "profiling_name"));
}

void importFlightDump(InputFile& input, const ImportOptions&, const Progress& progress, ImportedFile& out)
{
    FlightBuilder(readDump(input, progress, out), out).build(progress);
}

} // namespace ringfire
