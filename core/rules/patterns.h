#pragma once

#include "core/base/progress.h"
#include "core/base/string_pool.h"
#include "core/base/text.h"
#include "core/rules/rule_set.h"

#include <span>

namespace ringfire {

/// Why a pattern cannot be used, with a hint where Python would have taken it.
std::optional<std::string> patternFault(Field field, Operator op, const std::string& pattern);

/// A regular expression for exactly `text`, which Python reads alike.
std::string escapeRegex(std::string_view text);
/// One unanchored regular expression that matches where the condition's patterns do.
std::string toRegex(const Condition& condition);

/// For each text, the part that the first matching pattern matches.
std::vector<std::optional<TextSpan>> findMatches(const Condition& condition, std::span<const std::string_view> texts);

/// For each condition, whether its patterns match each string of the pool.
std::vector<std::vector<std::uint8_t>> matchAll(std::span<const Condition* const> conditions, const StringPool& pool,
                                                const Progress& progress);

} // namespace ringfire
