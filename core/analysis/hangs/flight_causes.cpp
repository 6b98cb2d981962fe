#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/hangs/flight_waits.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <deque>
#include <numeric>

namespace ringfire {
namespace {

std::string withVerb(const std::vector<int>& ranks, std::string_view one, std::string_view many)
{
    return fmt::format("{} {}", ranksAsSubject(ranks), ranks.size() == 1 ? one : many);
}

/// Takes causes from the surest to the least sure. Each explains the ranks that wait for it, however indirectly,
/// and only those that are left over can give rise to another.
class CauseFinder {
public:
    CauseFinder(const JoinedDumps& dumps, const WaitGraph& graph, FlightDiagnosis& out)
        : m_dumps(dumps)
        , m_graph(graph)
        , m_out(out)
        , m_waitersOf(graph.calls.size())
    {
        for (std::size_t index = 0; index < graph.calls.size(); ++index) {
            for (const int rank : holdersOf(graph.calls[index]))
                m_heldBy[rank].push_back(index);
        }
        for (const auto& [rank, edges] : graph.waitsOf) {
            for (const WaitGraph::Edge& edge : edges)
                m_waitersOf[edge.call].emplace_back(rank, &edge);
        }
    }

    void find(const std::vector<FlightMismatch>& mismatches, const Progress& progress)
    {
        addMismatches(mismatches);
        addAbsentees();
        addStalls();
        spread();
        addUnstarted();
        addDeadEnds(true);
        addDeadEnds(false);
        for (const auto& [rank, edges] : m_graph.waitsOf) {
            progress.throwIfCancelled();
            if (!m_explained.contains(rank))
                addDeadlock(rank);
        }
        std::ranges::stable_sort(m_out.waits, {}, &FlightWait::steps);
    }

private:
    struct Reason {
        std::size_t cause = 0;
        std::size_t steps = 0;
    };

    static std::vector<int> holdersOf(const OpenCall& call)
    {
        std::vector<int> ranks = call.absent;
        ranks.insert(ranks.end(), call.behind.begin(), call.behind.end());
        return ranks;
    }

    void explain(int rank, Reason reason)
    {
        if (m_explained.try_emplace(rank, reason).second)
            m_fresh.push_back(rank);
    }

    void addCause(FlightCause cause)
    {
        for (const int rank : cause.ranks)
            explain(rank, {m_out.causes.size()});
        m_out.causes.push_back(std::move(cause));
    }

    /// Makes victims of the ranks in a call that nothing explains yet.
    void addWait(std::size_t call, Reason reason, std::vector<int> waitsFor, bool onlyOldest)
    {
        FlightWait wait{{}, {}, std::move(waitsFor), reason.cause, reason.steps + 1};
        for (const auto& [rank, edge] : m_waitersOf[call]) {
            if (m_explained.contains(rank) || (onlyOldest && !edge->isOldest))
                continue;
            if (wait.ranks.empty())
                wait.place = edge->place;
            wait.ranks.push_back(rank);
            explain(rank, {wait.cause, wait.steps});
        }
        if (!wait.ranks.empty())
            m_out.waits.push_back(std::move(wait));
    }

    /// A rank is explained by its oldest call if possible. But that may be a receive which it posted early and does
    /// not wait for, so a later call will do.
    void spread()
    {
        std::vector<std::pair<std::size_t, int>> later;
        for (std::size_t next = 0; !m_fresh.empty() || next < later.size();) {
            if (m_fresh.empty()) {
                const auto [call, rank] = later[next++];
                addWait(call, m_explained[rank], explainedHolders(call, rank), false);
                continue;
            }
            const int rank = m_fresh.front();
            m_fresh.pop_front();
            for (const std::size_t call : m_heldBy[rank]) {
                if (!m_visited.insert(call).second)
                    continue;
                addWait(call, m_explained[rank], explainedHolders(call, rank), true);
                later.emplace_back(call, rank);
            }
        }
    }

    /// Those that are as near to a cause as `rank` is.
    [[nodiscard]] std::vector<int> explainedHolders(std::size_t call, int rank) const
    {
        std::vector<int> ranks = holdersOf(m_graph.calls[call]);
        std::erase_if(ranks, [&](int other) {
            const auto found = m_explained.find(other);
            return found == m_explained.end() || found->second.steps > m_explained.at(rank).steps;
        });
        std::ranges::sort(ranks);
        return ranks;
    }

    void addMismatches(const std::vector<FlightMismatch>& mismatches)
    {
        for (const FlightMismatch& mismatch : mismatches)
            m_out.causes.push_back(mismatch.cause);
        // A mismatch that a rank got past does not hold it up, and it may have stopped for another reason since.
        for (std::size_t index = 0; index < m_graph.calls.size(); ++index) {
            const OpenCall& call = m_graph.calls[index];
            if (!call.mismatch)
                continue;
            const std::vector<int>& culprits = m_out.causes[*call.mismatch].ranks;
            for (const int rank : culprits)
                explain(rank, {*call.mismatch});
            addWait(index, {*call.mismatch}, culprits, false);
        }
    }

    /// Ranks that others wait for, and that wait for nobody. Those that first missed the same call are one cause.
    void addAbsentees()
    {
        const auto order = [&](std::size_t call) {
            const FlightCall& missed = *m_graph.calls[call].place.call;
            const bool holdsUp = std::ranges::any_of(m_waitersOf[call], [](auto one) { return one.second->isOldest; });
            return std::tuple(missed.isPeerToPeer(), !holdsUp, missed.created, call);
        };
        std::map<int, decltype(order(0))> firstMissed;
        for (std::size_t index = 0; index < m_graph.calls.size(); ++index) {
            const auto place = order(index);
            for (const int rank : m_graph.calls[index].absent) {
                if (m_graph.waitsOf.contains(rank) || m_explained.contains(rank))
                    continue;
                auto& first = firstMissed.try_emplace(rank, place).first->second;
                first = std::min(first, place);
            }
        }
        std::map<std::pair<decltype(order(0)), bool>, std::vector<int>> byCall;
        for (const auto& [rank, place] : firstMissed)
            byCall[{place, m_graph.stalls.contains(rank)}].push_back(rank);
        for (const auto& [key, ranks] : byCall)
            addCause(absenceOf(ranks, m_graph.calls[std::get<3>(key.first)]));
    }

    [[nodiscard]] FlightCause absenceOf(const std::vector<int>& ranks, const OpenCall& open) const
    {
        const FlightCall& call = *open.place.call;
        FlightCause cause{FlightFault::NeverJoined, ranks, open.place};
        cause.headline = fmt::format("{} never {} {}.", ranksAsSubject(ranks),
                                     call.isPeerToPeer() ? "answered" : "joined", open.place.text());
        cause.detail =
            fmt::format("{} {} in {}{}.", formatCount(open.waiting.size(), "other rank"),
                        open.waiting.size() == 1 ? "waits" : "wait", describeFlightCall(call), describeSite(call));
        if (const auto stall = m_graph.stalls.find(ranks[0]); stall != m_graph.stalls.end()) {
            cause.detail += ' ' + stallDetail(ranks[0], stall->second);
            if (ranks.size() > 1)
                cause.detail +=
                    fmt::format(" The same is true of {}.", describeRanks({ranks.begin() + 1, ranks.end()}));
            return cause;
        }
        cause.detail += fmt::format(" {} no unfinished call, so look outside the collectives: a skipped call, an "
                                    "exception, or a hang in Python.",
                                    withVerb(ranks, "has", "have"));
        const JoinedDumps::Dumped& first = m_dumps.ranks.at(ranks[0]);
        if (!first.record->calls.empty()) {
            const FlightCall& last = first.record->calls.back();
            cause.detail += fmt::format(" The last call of rank {} was {}{}.", ranks[0], first.placeOf(last).text(),
                                        describeSite(last));
        }
        return cause;
    }

    static std::string stallDetail(int rank, const Stall& stall)
    {
        return fmt::format("{} shows {} as unfinished, though a peer has completed up to #{}, which needs this rank. "
                           "So its GPU stopped reporting, as after a CUDA error, or it dumped "
                           "before the others.",
                           ranksAsSubject({rank}), stall.oldest.text(), stall.peersCompleted);
    }

    /// In a job that runs on, such a rank has only dumped a moment sooner. So someone must be waiting for it.
    void addStalls()
    {
        for (const auto& [rank, stall] : m_graph.stalls) {
            if (!m_explained.contains(rank) && !m_heldBy[rank].empty())
                addCause({FlightFault::Stalled,
                          {rank},
                          stall.oldest,
                          ranksAsSubject({rank}) + " stalled: it made its calls, but they no longer finish.",
                          stallDetail(rank, stall)});
        }
    }

    /// A kernel that is not recorded may be waiting for a rank that is a cause already, so those come first.
    void addUnstarted()
    {
        for (std::size_t index = 0; index < m_graph.calls.size(); ++index) {
            const OpenCall& open = m_graph.calls[index];
            std::vector<int> ranks = open.unstarted;
            std::erase_if(ranks, [&](int rank) { return m_explained.contains(rank); });
            if (ranks.empty())
                continue;
            const FlightCall& call = *open.place.call;
            const std::size_t cause = m_out.causes.size();
            addCause({FlightFault::NeverStarted, ranks, open.place,
                      fmt::format("{} never started {}{}.", ranksAsSubject(ranks),
                                  call.isPeerToPeer() ? "the answer to " : "", open.place.text()),
                      fmt::format("It is {}{}, and it is running on another rank's GPU. {} made the call and no "
                                  "earlier call is unfinished there, so suspect a kernel queued before it, or the GPU.",
                                  describeFlightCall(call), describeSite(call), ranksAsSubject(ranks))});
            addWait(index, {cause}, ranks, true);
            spread();
        }
    }

    /// Calls that no dump's rank holds up: first those with members that cannot be seen, then the rest.
    void addDeadEnds(bool withUnseen)
    {
        // A collective that lacks several ranks covers the sends that lack one of them.
        std::vector<std::size_t> order(m_graph.calls.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {},
                                 [&](std::size_t index) { return m_graph.calls[index].place.call->isPeerToPeer(); });
        std::map<int, std::size_t> suspects;
        for (const std::size_t index : order) {
            const OpenCall& call = m_graph.calls[index];
            const auto isLeftOver = [&](auto one) { return one.second->isOldest && !m_explained.contains(one.first); };
            if (call.unseen.empty() == withUnseen || !call.absent.empty() || !call.behind.empty()
                || std::ranges::none_of(m_waitersOf[index], isLeftOver))
                continue;
            const auto known = std::ranges::find_if(call.unseen, [&](int rank) { return suspects.contains(rank); });
            const std::size_t cause = known != call.unseen.end() ? suspects[*known] : m_out.causes.size();
            if (cause == m_out.causes.size()) {
                m_out.causes.push_back(withUnseen ? suspicionOf(call) : deadEndOf(call));
                for (const int rank : call.unseen)
                    suspects.emplace(rank, cause);
            }
            addWait(index, {cause}, call.unseen, true);
            if (!withUnseen && call.place.call->isPeerToPeer())
                addPartner(call, cause);
            spread();
        }
    }

    /// A send and its receive are one call.
    void addPartner(const OpenCall& call, std::size_t cause)
    {
        const auto edges = m_graph.waitsOf.find(call.group->peerOf(*call.place.call).value_or(call.waiting[0]));
        if (edges == m_graph.waitsOf.end())
            return;
        for (const WaitGraph::Edge& edge : edges->second) {
            const OpenCall& other = m_graph.calls[edge.call];
            if (other.group == call.group && other.group->peerOf(*edge.place.call) == call.waiting[0])
                addWait(edge.call, {cause}, {}, true);
        }
    }

    [[nodiscard]] FlightCause suspicionOf(const OpenCall& call) const
    {
        std::vector<int> ranks = call.unseen;
        std::erase_if(ranks, [&](int rank) { return m_dumps.ranks.contains(rank); });
        if (ranks.empty())
            return deadEndOf(call);
        return {FlightFault::MissingDump, ranks, call.place,
                fmt::format("{} {}, and may be what {} waits for.", ranksAsSubject(ranks), m_out.wordsOnMissing(ranks),
                            call.place.text()),
                "No rank that has a dump holds that call up. A rank that crashed or was killed writes none."};
    }

    static FlightCause deadEndOf(const OpenCall& open)
    {
        const FlightCall& call = *open.place.call;
        const bool seesAll = open.group->knowsMembers && open.group->comparable && open.unseen.empty();
        FlightCause cause{FlightFault::Unfinished, {}, open.place};
        cause.detail = fmt::format("It is {}{}. ", describeFlightCall(call), describeSite(call));
        if (seesAll) {
            cause.headline = fmt::format("Every rank joined {}, but it is unfinished.", open.place.text());
            cause.detail +=
                "Unless the job was still running, suspect the network, a GPU, or a kernel queued before it.";
        } else {
            cause.headline = fmt::format("The dumps end with {} unfinished.", open.place.text());
            cause.detail += "They do not show whether all of its ranks joined it.";
        }
        return cause;
    }

    /// Every rank that is left waits for another such rank, so following them leads into a cycle.
    void addDeadlock(int start)
    {
        constexpr std::size_t kMostLinks = 6;
        std::vector<std::pair<int, const WaitGraph::Edge*>> path;
        std::map<int, std::size_t> places;
        int rank = start;
        while (places.try_emplace(rank, path.size()).second) {
            const WaitGraph::Edge& edge = m_graph.waitsOf.at(rank)[0];
            path.emplace_back(rank, &edge);
            const std::vector<int> holders = holdersOf(m_graph.calls[edge.call]);
            const auto next = std::ranges::find_if(holders, [&](int one) { return m_graph.waitsOf.contains(one); });
            if (next == holders.end())
                return;
            rank = *next;
        }
        path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(places[rank]));
        // Whole sets of ranks wait for each other. The smallest is the one that left the common order.
        std::vector<std::vector<int>> sides;
        std::vector<std::string> links;
        for (const auto& [member, edge] : path) {
            std::vector<int>& side = sides.emplace_back();
            for (const auto& [other, theirs] : m_waitersOf[edge->call]) {
                if (theirs->isOldest)
                    side.push_back(other);
            }
            if (links.size() < kMostLinks)
                links.push_back(fmt::format("{} in {}{} for {}.", withVerb(side, "waits", "wait"), edge->place.text(),
                                            describeSite(*edge->place.call),
                                            describeRanks(holdersOf(m_graph.calls[edge->call]))));
        }
        const std::size_t fewest = std::ranges::min(sides, {}, &std::vector<int>::size).size();
        std::set<int> culprits;
        for (const std::vector<int>& side : sides) {
            if (side.size() == fewest)
                culprits.insert(side.begin(), side.end());
        }
        const std::vector<int> ranks(culprits.begin(), culprits.end());
        addCause({FlightFault::Deadlock, ranks, m_graph.waitsOf.at(ranks[0])[0].place,
                  withVerb(ranks, "is", "are") + " in a deadlock: calls were made in different orders.",
                  join(links, " ")});
        spread();
    }

    const JoinedDumps& m_dumps;
    const WaitGraph& m_graph;
    FlightDiagnosis& m_out;
    std::map<int, std::vector<std::size_t>> m_heldBy; ///< the calls that each rank holds up
    std::vector<std::vector<std::pair<int, const WaitGraph::Edge*>>> m_waitersOf; ///< by call
    std::map<int, Reason> m_explained;
    std::deque<int> m_fresh; ///< explained, but not yet followed to those that wait for them
    std::set<std::size_t> m_visited;
};

} // namespace

void traceWaits(const JoinedDumps& dumps, const std::vector<FlightMismatch>& mismatches, FlightDiagnosis& out,
                const Progress& progress)
{
    const WaitGraph graph(dumps, mismatches, progress);
    out.earlyDumps.assign(graph.earlyDumps.begin(), graph.earlyDumps.end());
    CauseFinder(dumps, graph, out).find(mismatches, progress);
}

} // namespace ringfire
