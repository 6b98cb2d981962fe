#pragma once

#include "core/model/logs/job_log.h"

// Picking figures out of a line. A log has millions, so this takes no regular expressions.

namespace ringfire {

/// The letters, digits and underscores that `text` starts with.
std::string_view leadingWord(std::string_view text);
/// The whole number that `text` starts with, after any spaces.
std::optional<std::int64_t> leadingNumber(std::string_view text);
std::optional<int> leadingRank(std::string_view text);
/// "2.27.7" from "2.27.7+cuda12.9". Empty if it starts with no such version.
std::string_view leadingVersion(std::string_view text);

/// From a text that starts "2026-03-05 09:14:02", with any character between the date and the time.
std::optional<LogTime> timeWithYear(std::string_view text);
/// From a text that starts "305 10:20:07", for 5 March.
std::optional<LogTime> timeWithoutYear(std::string_view text);

/// "3" or "node1", if a line starts with that and a colon, as srun and pdsh label them. Otherwise empty.
std::string_view labelOfLine(std::string_view line);

} // namespace ringfire
