#pragma once

#include "core/model/run.h"

namespace ringfire::bench {

/// A rank's last word.
struct RankEnding {
    enum class How : std::uint8_t {
        Done,
        Failed,
        Stuck,
        Signalled,
        Followed, ///< it was told that the run is over, or that its group has failed
        Refused, ///< the backend would not use what it was forced to
    };

    How how = How::Done;
    Nanos when = 0; ///< since the epoch
    std::pair<std::uint64_t, std::uint64_t> progress; ///< Watch::progress()
    std::string message; ///< the cause or, of a rank that followed, what it was doing

    /// Whether the rank could not start at all.
    [[nodiscard]] bool isAtStart() const { return how == How::Failed && progress.first == 0; }
    [[nodiscard]] std::string write() const;
    static RankEnding parse(const std::string& text);
};

/// What is known of one rank when a run ends.
struct RankFate {
    std::optional<RankEnding> ending;
    /// How its process ended, if it has and the launcher saw it: "was killed by signal 9 (Killed)".
    std::string exit;
    std::string label; ///< as labelOfRank() gives it; by default its place in the list
};

/// "13 (node7, GPU 5 at 0000:9a:00.0)", as far as that is known.
std::string labelOfRank(int rank, const RunDevice& device);
/// The same after "rank".
std::string nameOfRank(int rank, const RunDevice& device);

/// Says how a run ended, and puts the rank that caused it before those that only noticed.
std::pair<Outcome, std::string> diagnose(const std::vector<RankFate>& ranks);

} // namespace ringfire::bench
