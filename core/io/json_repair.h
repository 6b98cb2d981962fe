#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ringfire {

/// One object, rewritten as valid JSON.
struct RepairedObject {
    enum class Outcome : std::uint8_t { Read, Incomplete, Unreadable };
    struct FixedString {
        std::size_t offset;
        std::string text;
    };

    Outcome outcome = Outcome::Unreadable;
    std::size_t end = 0; ///< just past the object in the original text
    std::string json;
    std::vector<FixedString> fixedStrings;
};

/// What a guess at where a string ends has to yield before it is believed.
enum class Expect : std::uint8_t { TraceEvent, AnyObject };

/// Reads the object that opens at `text[start]`, mending what profilers get wrong: bare quotes,
/// backslashes, control characters and bad UTF-8 in strings; missing and bare values; stray commas.
/// Valid JSON keeps its meaning.
///
/// A bare quote makes a string's end ambiguous, so each plausible end is tried in turn until the rest
/// of the object reads well.
RepairedObject repairObject(std::string_view text, std::size_t start, Expect expect);

/// Whether `text[at]` is a brace followed by one of the keys of a trace event.
bool opensTraceEvent(std::string_view text, std::size_t at);

} // namespace ringfire
