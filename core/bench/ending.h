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
        Followed, ///< it was told that the run is over
    };

    How how = How::Done;
    Nanos when = 0; ///< since the epoch
    std::pair<std::uint64_t, std::uint64_t> progress; ///< Watch::progress()
    std::string message; ///< the cause or, of a rank that followed, what it was doing

    [[nodiscard]] std::string write() const;
    static RankEnding parse(const std::string& text);
};

/// What is known of one rank when a run ends.
struct RankFate {
    std::optional<RankEnding> ending;
    /// How its process ended, if it has and the launcher saw it: "was killed by signal 9 (Killed)".
    std::string exit;
};

/// Says how a run ended, and puts the rank that caused it before those that only noticed.
std::pair<Outcome, std::string> diagnose(const std::vector<RankFate>& ranks);

} // namespace ringfire::bench
