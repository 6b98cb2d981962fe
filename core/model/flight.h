#pragma once

#include "core/model/capture.h"

#include <algorithm>
#include <deque>

namespace ringfire {

/// A process group, as one rank's dump knows it.
struct FlightGroup {
    std::string name;
    std::string description;
    std::vector<int> ranks; ///< by rank within the group; empty if unknown
    /// From `pg_status`. Sends and receives write their own numbers into these too.
    std::optional<std::int64_t> lastEnqueued, lastCompleted;
    /// False if a sequence number need not mean the same call on every rank: the group was made again under the
    /// same name, or an old PyTorch counted batches of sends as collectives.
    bool comparable = true;

    [[nodiscard]] bool isDefault() const { return description == "default_pg" || name == "0"; }
    [[nodiscard]] std::string label() const { return ProcessGroup{name, description}.label(); }
};

struct FlightParts;

/// One logical call. A coalesced collective is one, and so is each send or receive of a batch.
struct FlightCall {
    std::string_view op; ///< "nccl:all_reduce"
    std::string_view dtype; ///< empty if unknown
    std::string_view site; ///< the innermost frame outside torch.distributed; empty without stacks
    /// Among the group's collectives or, for a send or a receive, among this rank's of those. A batch shares one.
    std::int64_t sequence = 0;
    Nanos created = 0; ///< since the Unix epoch
    std::optional<std::int64_t> elementsIn, elementsOut;
    std::uint32_t group = 0; ///< index into FlightRecord::groups
    std::optional<int> peer; ///< as a rank of the group
    std::optional<CollectiveKind> kind;
    PeerRole role = PeerRole::None;
    bool finished = false;
    /// Whether its stream had reached it. Only timing shows that, so false means little until a peer's is true.
    std::optional<bool> started;
    const FlightParts* parts = nullptr; ///< of a coalesced collective

    [[nodiscard]] bool isPeerToPeer() const { return kind == CollectiveKind::SendRecv; }
};

/// The collectives that were coalesced into one call.
struct FlightParts {
    std::vector<FlightCall> calls;
    bool hasFirst = false; ///< else the ring may have dropped some
    bool hasLast = false; ///< else more may have been about to come
};

/// One rank's Flight Recorder dump. It refers to nothing outside itself.
struct FlightRecord {
    StringPool text; ///< owns what the calls' views point at
    std::vector<FlightGroup> groups;
    std::vector<FlightCall> calls; ///< the oldest first
    std::deque<FlightParts> parts; ///< owns what the calls point at
    /// The ranks that the dump may be of, by its groups and its sends. Empty if it does not say.
    std::vector<int> possibleRanks;
    /// The job has at least so many.
    int fewestRanks = 0;
    /// It holds every call since the job began: the ring has not wrapped or been reset, and nothing was left out.
    bool isWhole = false;
    /// No entry has ended, as in a dump of the active calls alone.
    bool onlyUnfinished = false;
    /// False for Gloo, whose calls count as finished when they fail or time out.
    bool finishedMeansSuccess = false;
    /// The file lacks its newest calls. Its rank would seem to have stopped, so a diagnosis takes it for missing.
    bool isCutShort = false;
    std::string libraryVersion; ///< of NCCL; empty if unknown
};

/// Whether a row of a rank's collectives comes from a dump, and so has no event in any track.
inline bool isFromDump(const Collective& call)
{
    return !call.call && !call.work;
}

inline bool hasFlightRecords(const Capture& capture)
{
    return std::ranges::any_of(capture.ranks, [](const Rank& rank) { return rank.flight != nullptr; });
}

} // namespace ringfire
