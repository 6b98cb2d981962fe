#pragma once

#include "core/base/units.h"

#include <optional>
#include <string>
#include <string_view>

namespace ringfire {

constexpr std::size_t kNowhere = std::string_view::npos;

struct DecodedString {
    std::string text; ///< always valid UTF-8
    bool repaired = false;
};

/// Decodes what stands between a JSON string's quotes. Some profilers escape nothing, so a string
/// with a backslash that JSON forbids, or that reads as a Windows path, is taken literally.
DecodedString decodeJsonString(std::string_view raw);

/// Appends `text`, which is valid UTF-8, as a quoted JSON string.
void appendJsonString(std::string& out, std::string_view text);

/// Reads a decimal number of microseconds exactly, with no floating point. Digits past the nanosecond
/// are rounded. Nothing if it is no number, or so large that two could not be added.
std::optional<Nanos> parseMicroseconds(std::string_view number);

/// "35" for "35.0", as some programs save every number.
constexpr std::string_view withoutZeroFraction(std::string_view number)
{
    return number.ends_with(".0") ? number.substr(0, number.size() - 2) : number;
}

/// The first position from `at` on that holds no white space.
std::size_t skipSpace(std::string_view text, std::size_t at);

} // namespace ringfire
