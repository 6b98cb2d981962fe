#include "core/analysis/path/gloo_work.h"

#include <algorithm>

namespace ringfire {
namespace {

/// One rank's part in a match. Its times are by the job's clock.
struct MatchMember {
    CallId call;
    WorkPoints work;
    Nanos start = 0, end = 0;
};

/// What the end of some work waits for. A kernel that holds several calls is in several matches.
struct TransferInputs {
    std::vector<std::pair<PointId, Nanos>> arrivals; ///< with their times by the job's clock
    std::optional<Nanos> duration; ///< if not, from the last arrival to the recorded end
    std::uint32_t transfer = 0;
};

class TransferLinker {
public:
    explicit TransferLinker(GraphBuilder& builder)
        : m_builder(builder)
        , m_capture(builder.capture)
    {
        for (std::uint32_t rank = 0; rank < m_capture.ranks.size(); ++rank) {
            const bool isTimed = hasTimedWork(m_capture.ranks[rank]);
            m_glooWork.push_back(isTimed ? addGlooWork(builder, rank) : std::map<EventPlace, WorkPoints>());
        }
    }

    void addMatch(const Match& match)
    {
        std::vector<MatchMember> members;
        for (const CallId id : match.calls) {
            if (const std::optional<WorkPoints> work = workOf(id))
                members.push_back(
                    {id, *work, m_builder.alignedTimeOf(work->start), m_builder.alignedTimeOf(work->end)});
        }
        if (members.size() < 2)
            return;
        const std::uint32_t transfer = transferOf(members);
        const std::vector<std::uint32_t>& families = m_builder.matching.clocks.families;
        const bool shareClocks = std::ranges::all_of(members, [&](const MatchMember& member) {
            return families[member.call.rank] == families[members[0].call.rank];
        });
        if (staysOpenOnCaller(callOf(m_capture, members[0].call)))
            joinAll(members, transfer, transferOfOpenCalls(members));
        else if (match.synchronises || !shareClocks)
            joinAll(members, transfer, shortestTransfer(members, shareClocks));
        else
            joinEarlierArrivals(std::move(members), transfer);
    }

    void linkRank(std::uint32_t rank)
    {
        const Rank& rows = m_capture.ranks[rank];
        if (!hasTimedWork(rows))
            return;
        for (CallId id{rank, 0}; id.index < rows.collectives.calls.size(); ++id.index) {
            m_builder.progress.throwIfCancelled(id.index);
            if (const std::optional<WorkPoints> work = workOf(id))
                addUnmatched(*work, id);
        }
        for (std::uint32_t track = 0; track < rows.streams.size(); ++track) {
            for (EventPlace place{true, track, 0}; place.row < rows.streams[track].works.size(); ++place.row) {
                if (rows.streams[track].works[place.row] != GpuWork::Communication)
                    continue;
                const WorkPoints work{m_builder.graph.startOf(rank, place), m_builder.graph.endOf(rank, place)};
                addUnmatched(work, std::nullopt);
                linkEnd(work);
            }
        }
        std::map<PointId, Nanos> glooEnds;
        for (const auto& [place, work] : m_glooWork[rank])
            glooEnds[work.end] = linkEnd(work);
        for (CallId id{rank, 0}; id.index < rows.collectives.calls.size(); ++id.index) {
            const std::optional<WorkPoints> work = workOf(id);
            if (work && glooEnds.contains(work->end))
                addGlooWait(m_builder, id, work->end, glooEnds[work->end]);
        }
    }

private:
    [[nodiscard]] std::optional<WorkPoints> workOf(CallId id) const
    {
        const std::optional<EventPlace> work = callOf(m_capture, id).work;
        const Rank& rank = m_capture.ranks[id.rank];
        if (!work || !hasTimedWork(rank))
            return std::nullopt;
        if (!work->onGpu)
            return m_glooWork[id.rank].at(*work);
        if (rank.streams[work->track].works[work->row] != GpuWork::Communication)
            return std::nullopt;
        return WorkPoints{m_builder.graph.startOf(id.rank, *work), m_builder.graph.endOf(id.rank, *work)};
    }

    [[nodiscard]] std::pair<std::uint32_t, NodeId> memberAt(PointId point) const
    {
        const Point& work = m_builder.graph[point];
        return {work.rank, m_capture.ranks[work.rank].trackOf(work.place()).nodes[work.row]};
    }

    std::uint32_t transferOf(const std::vector<MatchMember>& members)
    {
        std::vector<Transfer>& transfers = m_builder.graph.transfers;
        const auto earlier = m_inputs.find(members[0].work.end);
        const bool isBatched = earlier != m_inputs.end();
        const auto index = static_cast<std::uint32_t>(isBatched ? earlier->second.transfer : transfers.size());
        Transfer& transfer = isBatched ? transfers[index] : transfers.emplace_back(Transfer{.isMatched = true});
        transfer.calls.push_back(members[0].call);
        for (const MatchMember& member : members) {
            if (!isBatched || std::ranges::count(transfer.members, memberAt(member.work.end)) == 0)
                transfer.members.push_back(memberAt(member.work.end));
        }
        return index;
    }

    static Nanos lastArrivalOf(const std::vector<MatchMember>& members)
    {
        return std::ranges::max(members, {}, &MatchMember::start).start;
    }

    /// Gloo's event may outlast the work, on the last rank in too. Another rank's end then shows when it was done.
    [[nodiscard]] Nanos shortestTransfer(const std::vector<MatchMember>& members, bool shareClocks) const
    {
        Nanos shortest = INT64_MAX;
        for (const MatchMember& member : members)
            shortest =
                std::min(shortest, m_builder.graph[member.work.end].time - m_builder.graph[member.work.start].time);
        const Nanos untilFirstEnd = std::ranges::min(members, {}, &MatchMember::end).end - lastArrivalOf(members);
        const bool onCpus = !m_builder.graph[members[0].work.end].onGpu;
        return onCpus && shareClocks && untilFirstEnd > 0 ? std::min(shortest, untilFirstEnd) : shortest;
    }

    /// Their events end when they are waited for, which says when the data arrived only if a caller had to wait.
    [[nodiscard]] Nanos transferOfOpenCalls(const std::vector<MatchMember>& members) const
    {
        const Nanos lastArrival = lastArrivalOf(members);
        Nanos untilFirstEnd = INT64_MAX;
        Nanos shortestWait = INT64_MAX;
        bool anyPaused = false;
        for (const MatchMember& member : members) {
            const Nanos waitStart = m_builder.aligned(member.call.rank, waitStartOfOpenCall(m_builder, member.call));
            untilFirstEnd = std::min(untilFirstEnd, member.end - lastArrival);
            shortestWait = std::min(shortestWait, member.end - std::max(waitStart, lastArrival));
            anyPaused = anyPaused || member.end - std::max(waitStart, lastArrival) > kShortestPause;
        }
        return std::max<Nanos>(0, anyPaused ? untilFirstEnd : shortestWait);
    }

    TransferInputs& inputsOf(const MatchMember& member, std::uint32_t transfer)
    {
        return m_inputs.try_emplace(member.work.end, TransferInputs{.transfer = transfer}).first->second;
    }

    void joinAll(const std::vector<MatchMember>& members, std::uint32_t transfer, Nanos duration)
    {
        const PointId join = m_builder.addJoin();
        const Nanos lastArrival = lastArrivalOf(members);
        const bool isOpen = staysOpenOnCaller(callOf(m_capture, members[0].call));
        for (const MatchMember& member : members) {
            m_builder.link({member.work.start, join});
            // A small send is buffered, and needs no receiver.
            const bool leftEarly = isOpen && member.end <= lastArrival;
            TransferInputs& inputs = inputsOf(member, transfer);
            inputs.arrivals.push_back(leftEarly ? std::pair(member.work.start, member.start)
                                                : std::pair(join, lastArrival));
            inputs.duration = duration;
        }
    }

    /// A rank may leave a rooted collective or a send before others have entered. It waits for those that had.
    void joinEarlierArrivals(std::vector<MatchMember> members, std::uint32_t transfer)
    {
        std::ranges::stable_sort(members, {}, &MatchMember::start);
        std::vector<PointId> joins{members[0].work.start};
        for (std::size_t i = 1; i < members.size(); ++i) {
            joins.push_back(m_builder.addJoin());
            m_builder.link({joins[i - 1], joins[i]});
            m_builder.link({members[i].work.start, joins[i]});
        }
        for (std::size_t i = 0; i < members.size(); ++i) {
            const std::size_t entered =
                std::ranges::lower_bound(members, members[i].end, {}, &MatchMember::start) - members.begin();
            const std::size_t last = std::max(entered, i + 1) - 1;
            inputsOf(members[i], transfer).arrivals.emplace_back(joins[last], members[last].start);
        }
        if (members.size() == 2 && members[0].end <= members[1].start)
            inputsOf(members[1], transfer).arrivals.emplace_back(members[0].work.end, members[0].end);
    }

    void addUnmatched(WorkPoints work, std::optional<CallId> call)
    {
        std::vector<Transfer>& transfers = m_builder.graph.transfers;
        const auto [entry, isNew] = m_inputs.try_emplace(work.end);
        TransferInputs& inputs = entry->second;
        if (isNew) {
            inputs.arrivals = {{work.start, m_builder.alignedTimeOf(work.start)}};
            inputs.transfer = static_cast<std::uint32_t>(transfers.size());
            transfers.push_back({.members = {memberAt(work.end)}});
        }
        if (!call || transfers[inputs.transfer].isMatched)
            return;
        transfers[inputs.transfer].calls.push_back(*call);
        if (staysOpenOnCaller(callOf(m_capture, *call))) {
            // Its caller worked until then, so only the wait at its end shows that data was moving.
            const Nanos waitStart = waitStartOfOpenCall(m_builder, *call);
            const GraphThread& caller = *m_builder.graph.threadOf(call->rank, m_builder.graph[work.end].track);
            const PointId start = m_builder.add(m_builder.graph[work.start]);
            m_builder.graph.points[toIndex(start)].time = waitStart;
            m_builder.link({m_builder.pointOn(caller, waitStart), start});
            inputs.arrivals = {{start, m_builder.alignedTimeOf(start)}};
        }
    }

    /// Returns when the work ends in the graph, by its rank's clock.
    Nanos linkEnd(WorkPoints work)
    {
        const TransferInputs& inputs = m_inputs.at(work.end);
        Nanos lastArrival = INT64_MIN;
        for (const auto& [point, time] : inputs.arrivals)
            lastArrival = std::max(lastArrival, time);
        const Nanos recorded = m_builder.alignedTimeOf(work.end) - lastArrival;
        const Nanos duration = inputs.duration.value_or(std::max<Nanos>(0, recorded));
        for (const auto& [point, time] : inputs.arrivals)
            m_builder.link({point, work.end, duration, inputs.transfer, Dependency::Kind::Transfer});
        Transfer& transfer = m_builder.graph.transfers[inputs.transfer];
        transfer.duration = std::max(transfer.duration, duration);
        return m_builder.graph[work.end].time - std::max<Nanos>(0, recorded - duration);
    }

    GraphBuilder& m_builder;
    const Capture& m_capture;
    std::vector<std::map<EventPlace, WorkPoints>> m_glooWork; ///< by rank
    std::map<PointId, TransferInputs> m_inputs; ///< by the end of the work
};

} // namespace

void addCommunication(GraphBuilder& builder)
{
    TransferLinker linker(builder);
    for (const Match& match : builder.matching.matches) {
        builder.progress.throwIfCancelled();
        linker.addMatch(match);
    }
    for (std::uint32_t rank = 0; rank < builder.capture.ranks.size(); ++rank)
        linker.linkRank(rank);
}

} // namespace ringfire
