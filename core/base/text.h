#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ringfire {

/// A stretch of some string, in bytes.
struct TextSpan {
    std::size_t start = 0;
    std::size_t length = 0;
};

constexpr bool isSpace(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

/// Of ASCII.
constexpr bool isLetterOrDigit(char c)
{
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

constexpr bool isWordCharacter(char c)
{
    return isLetterOrDigit(c) || c == '_';
}

constexpr bool isHostCharacter(char c)
{
    return isWordCharacter(c) || c == '-' || c == '.';
}

constexpr bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}

/// What follows the first `mark`. Empty if there is none.
constexpr std::string_view textAfter(std::string_view text, std::string_view mark)
{
    const std::size_t at = text.find(mark);
    return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

constexpr std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && isSpace(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isSpace(text.back()))
        text.remove_suffix(1);
    return text;
}

/// The number that is the whole of `text`.
template <typename Integer>
std::optional<Integer> parseInteger(std::string_view text, int base = 10)
{
    Integer value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// The same for a number that may have a fraction or an exponent, or be "inf" or "nan".
std::optional<double> parseReal(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string lowerCase(std::string_view text);
std::string withCapital(std::string text);
std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);
/// What follows the last slash or backslash.
std::string_view baseName(std::string_view path);
/// Orders runs of digits by value, so that rank2 comes before rank10.
bool naturalLess(std::string_view a, std::string_view b);

void appendUtf8(std::string& out, char32_t codePoint);
bool isUtf8(std::string_view text);
/// Replaces each sequence that is not UTF-8 with U+FFFD.
std::string toUtf8(std::string_view text);
/// Characters, not bytes.
std::size_t utf8Length(std::string_view text);
/// Cuts the middle out of text that has more than `most` characters.
std::string elideMiddle(std::string_view text, std::size_t most);
/// Valid UTF-8 with control characters spelled out (\x1b), which cannot steer a terminal or break a line.
std::string printable(std::string_view text);

} // namespace ringfire
