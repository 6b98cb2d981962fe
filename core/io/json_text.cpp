#include "core/io/json_text.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::uint64_t kLargestTime = 4'600'000'000'000'000'000;

std::optional<char32_t> unicodeEscapeAt(std::string_view raw, std::size_t at)
{
    if (at + 6 > raw.size() || raw.substr(at, 2) != "\\u")
        return std::nullopt;
    return parseInteger<std::uint32_t>(raw.substr(at + 2, 4), 16);
}

std::optional<std::string> unescape(std::string_view raw)
{
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    std::string text;
    for (std::size_t at = 0; at < raw.size();) {
        if (raw[at] != '\\') {
            text += raw[at++];
        } else if (auto unit = unicodeEscapeAt(raw, at)) {
            at += 6;
            const auto low = unicodeEscapeAt(raw, at);
            if ((*unit & 0xFC00) == 0xD800 && low && (*low & 0xFC00) == 0xDC00) {
                unit = 0x10000 + ((*unit & 0x3FF) << 10 | (*low & 0x3FF));
                at += 6;
            }
            appendUtf8(text, *unit);
        } else if (const std::size_t letter = at + 1 < raw.size() ? kLetters.find(raw[at + 1]) : kNowhere;
                   letter != kNowhere) {
            text += kMeanings[letter];
            at += 2;
        } else {
            return std::nullopt;
        }
    }
    return text;
}

/// torch\nn\functional.py is valid JSON, but no file's path holds a newline and a form feed.
bool hasControlInPath(std::string_view text)
{
    const std::size_t pathEnd = text.find(".py(");
    return pathEnd != kNowhere && text.substr(0, pathEnd).find_first_of("\b\f\n\r\t") != kNowhere;
}

/// The general case: any number of decimals, and an exponent.
std::optional<std::uint64_t> scaleToNanos(std::string_view number)
{
    const std::size_t exponentAt = std::min(number.find_first_of("eE"), number.size());
    std::optional<short> exponent = 0;
    if (exponentAt < number.size())
        exponent = parseInteger<short>(number.substr(exponentAt + (number.substr(exponentAt + 1, 1) == "+" ? 2 : 1)));
    std::string digits(number.substr(0, exponentAt));
    const std::size_t point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1);
    if (!exponent || digits.empty() || !std::ranges::all_of(digits, isDigit))
        return std::nullopt;
    const auto wholeDigits = static_cast<std::ptrdiff_t>(point) + *exponent + 3;
    if (wholeDigits < 0)
        return 0;
    digits.resize(static_cast<std::size_t>(wholeDigits) + 1, '0');
    const bool roundUp = digits.back() >= '5';
    digits.pop_back();
    const auto whole = parseInteger<std::uint64_t>("0" + digits);
    return whole && *whole <= kLargestTime ? std::optional(*whole + (roundUp ? 1 : 0)) : std::nullopt;
}

} // namespace

DecodedString decodeJsonString(std::string_view raw)
{
    std::optional<std::string> text = contains(raw, "\\") ? unescape(raw) : std::string(raw);
    const bool literal = !text || (text != raw && hasControlInPath(*text));
    const std::string_view bytes = literal ? raw : *text;
    return {toUtf8(bytes), literal || !isUtf8(bytes)};
}

void appendJsonString(std::string& out, std::string_view text)
{
    out += '"';
    for (const char c : text) {
        if (c == '"' || c == '\\')
            out += '\\';
        if (static_cast<unsigned char>(c) < 0x20)
            out += fmt::format("\\u{:04x}", static_cast<int>(c));
        else
            out += c;
    }
    out += '"';
}

std::optional<Nanos> parseMicroseconds(std::string_view number)
{
    const bool negative = number.starts_with('-');
    number.remove_prefix(negative ? 1 : 0);

    std::uint64_t nanos = 0;
    std::size_t at = 0;
    const auto addDigits = [&](std::size_t most) {
        const std::size_t first = at;
        for (const std::size_t end = std::min(number.size(), at + most); at < end && isDigit(number[at]); ++at)
            nanos = nanos * 10 + static_cast<std::uint64_t>(number[at] - '0');
        return at - first;
    };
    const std::size_t wholeDigits = addDigits(16); // with three decimals, all that 64 bits hold
    std::size_t decimals = 0;
    if (at < number.size() && number[at] == '.') {
        ++at;
        decimals = addDigits(3);
    }
    for (; decimals < 3; ++decimals)
        nanos *= 10;

    if (at < number.size() || wholeDigits == 0) {
        const auto scaled = scaleToNanos(number);
        if (!scaled)
            return std::nullopt;
        nanos = *scaled;
    }
    if (nanos > kLargestTime)
        return std::nullopt;
    return negative ? -static_cast<Nanos>(nanos) : static_cast<Nanos>(nanos);
}

std::size_t skipSpace(std::string_view text, std::size_t at)
{
    while (at < text.size() && isSpace(text[at]))
        ++at;
    return at;
}

} // namespace ringfire
