#pragma once

#include "core/base/progress.h"
#include "core/model/flight.h"
#include "core/model/logs/job_log.h"

namespace ringfire {

// Ranks are numbers here, and not indices: a rank that left no dump can be at fault.

/// One call, as the dump of one rank has it. It points into the capture.
struct FlightPlace {
    std::uint32_t rankIndex = 0; ///< into Capture::ranks
    const FlightCall* call = nullptr;
    const FlightGroup* group = nullptr;

    /// "all_reduce #13 of group 0 (default_pg)".
    [[nodiscard]] std::string text() const;
};

enum class FlightFault : std::uint8_t {
    OperationMismatch,
    DtypeMismatch,
    SizeMismatch,
    NeverJoined,
    Stalled, ///< it shows calls as unfinished that its peers are past
    NeverStarted, ///< it made the call, but its GPU has not reached it
    MissingDump,
    Deadlock,
    Unfinished, ///< nobody is seen to be absent
};
constexpr std::array<std::string_view, 9> kFlightFaultNames{"op-mismatch",  "dtype-mismatch", "size-mismatch",
                                                            "never-joined", "stalled",        "never-started",
                                                            "missing-dump", "deadlock",       "unfinished"};

/// Where a hang or a disagreement begins.
struct FlightCause {
    FlightFault fault{};
    std::vector<int> ranks; ///< those at fault; none if the dumps do not tell
    FlightPlace place;
    std::string headline;
    std::string detail;
    std::vector<std::string> hosts; ///< of those ranks, as far as traces and logs name them
    LogLine logLine; ///< how one of them ended, if a log tells
};

/// Ranks that are held up in one call, through no fault of their own.
struct FlightWait {
    std::vector<int> ranks;
    FlightPlace place;
    std::vector<int> waitsFor;
    std::size_t cause = 0; ///< the nearest, as an index into FlightDiagnosis::causes
    std::size_t steps = 1; ///< 1 if they wait for that cause itself
};

/// A group whose ranks' buffers begin at different collectives.
struct FlightOffset {
    const FlightGroup* group = nullptr;
    std::int64_t earliest = 0, latest = 0;
    std::vector<int> latestRanks;
};

struct FlightDiagnosis {
    std::vector<FlightCause> causes; ///< the surest first
    std::vector<FlightWait> waits; ///< the nearest to a cause first
    std::vector<int> missingDumps;
    std::vector<int> cutDumps; ///< of those, the ranks whose dump lacks its newest calls
    std::vector<FlightOffset> offsets;
    std::vector<int> ranksFromNames; ///< those that only the name of the file tells
    std::vector<int> doubtfulRanks; ///< of those, the ones that the content contradicts
    std::vector<std::pair<int, std::string>> guessedRanks; ///< those that nothing tells, with their files
    std::vector<int> earlyDumps; ///< ranks that surely went on after they wrote their dump
    /// The newest call, if a dump is missing and the others would show a call that timed out as finished.
    std::optional<FlightPlace> doubtfulEnd;
    std::size_t dumps = 0;
    std::size_t compared = 0; ///< the collectives that were seen on two ranks or more
    std::vector<std::string> notes; ///< on what the dumps can and cannot show

    /// "left no dump", or "left no complete dump" if that of one of the ranks is cut short.
    [[nodiscard]] std::string_view wordsOnMissing(const std::vector<int>& ranks) const;
    /// What to say if there is no cause.
    [[nodiscard]] std::string allClear() const;
};

/// Nothing if the capture has no Flight Recorder dump.
std::optional<FlightDiagnosis> diagnoseFlight(const Capture& capture, const Progress& progress);

} // namespace ringfire
