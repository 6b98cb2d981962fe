#pragma once

#include "core/base/progress.h"
#include "core/base/word_lists.h"
#include "core/model/capture.h"

#include <map>

namespace ringfire {

/// One row of a capture's collectives.
struct CallId {
    std::uint32_t rank = 0; ///< index into Capture::ranks
    std::uint32_t index = 0;
    auto operator<=>(const CallId&) const = default;
};

inline const Collective& callOf(const Capture& capture, CallId id)
{
    return capture.ranks[id.rank].collectives.calls[id.index];
}

/// What the text fields of a call refer to.
inline const TextTable& textOf(const Capture& capture, CallId id)
{
    return capture.ranks[id.rank].collectives.text;
}

inline const ProcessGroup& groupOf(const Capture& capture, CallId id)
{
    return capture.ranks[id.rank].collectives.groups[callOf(capture, id).group];
}

/// The rows that one collective left on two or more ranks, or a send and its receive.
struct Match {
    std::vector<CallId> calls; ///< by rising rank
    /// How long it took once all its ranks were there. Known if each of them has a time.
    std::optional<Nanos> transfer;
    /// The transfer is known, and no rank could leave before all had entered.
    bool synchronises = false;
    /// It is the first to join its ranks, so their skew in it dates from before the capture.
    bool inherited = false;
};

/// The calls of one group: for each rank, its rows in order.
using GroupCalls = std::map<std::uint32_t, std::vector<std::uint32_t>>;

/// A place where the ranks of a group disagree.
struct CollectiveFault {
    std::string group;
    std::int64_t sequence = 0; ///< as recorded, or else the place among the group's calls, from 1
    std::optional<std::int64_t> step;
    std::vector<std::uint32_t> ranks; ///< those at fault, as indices
    std::string what;

    /// "collective 3 of group 0, in step 12".
    [[nodiscard]] std::string place() const;
};

/// How far a rank's clock is ahead of the job's.
struct ClockError {
    Nanos offset = 0; ///< at Clocks::origin
    double drift = 0; ///< what it gains in each nanosecond
    bool operator==(const ClockError&) const = default;
};

struct Clocks {
    Nanos origin = 0; ///< by the job's clock, since the Unix epoch
    std::vector<ClockError> errors; ///< by rank
    /// By rank. Ranks of one family share a host, or have had their clocks compared.
    std::vector<std::uint32_t> families;

    /// The error of a rank's clock when that shows `time`, since the epoch.
    [[nodiscard]] Nanos errorAt(std::uint32_t rank, Nanos time) const;
    /// A time of a rank's tracks, by the job's clock.
    [[nodiscard]] Nanos aligned(const Capture& capture, std::uint32_t rank, Nanos time) const;
};

struct Matching {
    std::vector<Match> matches; ///< in the order they were called
    std::vector<CollectiveFault> faults; ///< the first of each group and step, the earliest first
    std::vector<int> missingRanks; ///< of the job, whose traces are not in the capture
    std::vector<std::vector<std::uint32_t>> matchIndices; ///< by rank and row; past the end for no match
    std::vector<std::vector<Nanos>> held; ///< by rank and row: how long the call set its rank back
    Clocks clocks;

    /// Null if no other rank has this collective.
    [[nodiscard]] const Match* matchOf(CallId id) const
    {
        const std::uint32_t index = matchIndices[id.rank][id.index];
        return index < matches.size() ? &matches[index] : nullptr;
    }
    /// The parts of a call's duration. An open send of Gloo is neither while its thread does other work.
    [[nodiscard]] std::optional<Nanos> waitOf(const Capture& capture, CallId id) const;
    [[nodiscard]] std::optional<Nanos> transferOf(const Capture& capture, CallId id) const;
};

/// Whether all ranks must enter such a collective before any can leave.
bool allMustEnter(std::optional<CollectiveKind> kind);

/// What is unknown disagrees with nothing, and the chunks of some kinds may differ by right.
bool callsAgree(const Capture& capture, CallId first, CallId second);
/// How long a timed call ran. Sends and receives of one kernel all run throughout, and only share its duration.
Nanos runTimeOf(const Collective& call);
/// Gloo's sends and receives have their event on the calling thread, where it stays open until it is waited for.
bool staysOpenOnCaller(const Collective& call);
/// Both traces name the same host.
bool shareAClock(const Rank& a, const Rank& b);
/// The index of the rank of this number, if the capture has it.
std::optional<std::uint32_t> indexOfRank(const Capture& capture, int number);

/// Matches by group and sequence number, or else by order within each step, or else by time.
Matching matchCollectives(const Capture& capture, const Progress& progress);

/// "all_reduce of 4.00 MiB".
std::string describeCall(const Capture& capture, CallId id);
/// For indices into Capture::ranks.
std::string describeRanks(const Capture& capture, const std::vector<std::uint32_t>& ranks);

} // namespace ringfire
