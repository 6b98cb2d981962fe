#pragma once

#include "core/analysis/hangs/flight_diagnosis.h"

#include <map>

namespace ringfire {

/// What one rank's dump says of one group.
struct FlightMember {
    std::vector<FlightPlace> collectives; ///< by rising number
    std::vector<FlightPlace> peerCalls;
    /// The numbers of the last collectives that it called, and that it surely completed.
    std::optional<std::int64_t> entered, completed;
    const FlightGroup* own = nullptr; ///< null if its dump does not name the group

    /// Null if the buffer lacks it.
    [[nodiscard]] const FlightPlace* find(std::int64_t sequence) const;
};

/// A process group over all dumps.
struct JoinedGroup {
    const FlightGroup* shown = nullptr; ///< with the list of ranks, if any dump has one
    std::map<int, FlightMember> members; ///< those with a dump
    std::vector<int> missing; ///< those without
    bool knowsMembers = false; ///< else they are just the ranks that were seen to use it
    bool comparable = true;
    bool hasPeerCalls = false;

    /// The rank at the other end of a send or a receive.
    [[nodiscard]] std::optional<int> peerOf(const FlightCall& call) const;
};

/// The dumps of a job, side by side.
struct JoinedDumps {
    explicit JoinedDumps(const Capture& capture, const Progress& progress);

    struct Dumped {
        std::uint32_t index = 0; ///< into Capture::ranks
        const FlightRecord* record = nullptr;
        std::vector<std::size_t> groups; ///< by the record's own
        bool isGuessed = false; ///< neither the dump nor its name tells its rank

        [[nodiscard]] FlightPlace placeOf(const FlightCall& call) const
        {
            return {index, &call, &record->groups[call.group]};
        }
    };
    /// A lone dump whose rank is unknown stands under this number.
    static constexpr int kUnknownRank = -1;

    std::map<int, Dumped> ranks;
    std::vector<JoinedGroup> groups;
    std::vector<int> missing;

private:
    void guessRanks(const Capture& capture, std::vector<std::uint32_t> unnumbered);
    void joinGroups();
    void listMembers(JoinedGroup& group) const;
    void measure(JoinedGroup& group) const;
};

/// Ranks that disagree on one call.
struct FlightMismatch {
    FlightCause cause;
    std::vector<std::pair<int, FlightPlace>> calls; ///< of every rank that made it
};

/// The first in each group, the earliest first. `compared` counts the collectives that several ranks have.
std::vector<FlightMismatch> findMismatches(const JoinedDumps& dumps, std::size_t& compared, const Progress& progress);

/// Adds the causes, and the waits that follow from them.
void traceWaits(const JoinedDumps& dumps, const std::vector<FlightMismatch>& mismatches, FlightDiagnosis& out,
                const Progress& progress);

/// Makes one cause of those that one host explains, and adds hosts, times and what logs say to the words of each.
void placeCauses(const Capture& capture, FlightDiagnosis& out);

/// "all_reduce of 1,024 float32".
std::string describeFlightCall(const FlightCall& call);
/// " from train (main.py:52)", or nothing.
std::string describeSite(const FlightCall& call);
/// "Rank 2", "Ranks 4 and 5".
std::string ranksAsSubject(const std::vector<int>& ranks);

} // namespace ringfire
