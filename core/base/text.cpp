#include "core/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>

namespace ringfire {
namespace {

std::string_view takeDigits(std::string_view& text)
{
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

} // namespace

std::optional<double> parseReal(std::string_view text)
{
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        parts.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator)
{
    return fmt::to_string(fmt::join(parts, separator));
}

std::string lowerCase(std::string_view text)
{
    std::string lower(text);
    for (char& c : lower)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

std::string withCapital(std::string text)
{
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z')
        text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to)
{
    std::string out;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        out.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return out.append(text);
}

std::string_view baseName(std::string_view path)
{
    return path.substr(path.find_last_of("/\\") + 1);
}

bool naturalLess(std::string_view a, std::string_view b)
{
    const bool tieBreak = a < b;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a[0]) && isDigit(b[0])) {
            const std::string_view x = takeDigits(a);
            const std::string_view y = takeDigits(b);
            if (x != y)
                return x.size() != y.size() ? x.size() < y.size() : x < y;
        } else if (a[0] != b[0]) {
            return a[0] < b[0];
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() == b.empty() ? tieBreak : a.empty();
}

void appendUtf8(std::string& out, char32_t codePoint)
{
    std::string encoded;
    utf8::unchecked::append(codePoint, std::back_inserter(encoded));
    out += toUtf8(encoded); // half of a surrogate pair is no character
}

bool isUtf8(std::string_view text)
{
    return utf8::is_valid(text.begin(), text.end());
}

std::string toUtf8(std::string_view text)
{
    std::string valid;
    valid.reserve(text.size());
    utf8::unchecked::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
    return valid;
}

std::size_t utf8Length(std::string_view text)
{
    const std::string valid = toUtf8(text);
    return static_cast<std::size_t>(utf8::distance(valid.begin(), valid.end()));
}

std::string elideMiddle(std::string_view text, std::size_t most)
{
    if (most == 0)
        return {};
    if (text.size() <= most || utf8Length(text) <= most)
        return std::string(text);
    const std::string valid = toUtf8(text);
    const std::size_t tail = (most - 1) / 2;
    auto headEnd = valid.begin();
    utf8::advance(headEnd, most - 1 - tail, valid.end());
    auto tailStart = valid.end();
    for (std::size_t kept = 0; kept < tail; ++kept)
        utf8::prior(tailStart, valid.begin());
    return std::string(valid.begin(), headEnd) + "…" + std::string(tailStart, valid.end());
}

std::string printable(std::string_view text)
{
    const std::string valid = toUtf8(text);
    std::string out;
    for (auto at = valid.begin(); at != valid.end();) {
        const std::uint32_t character = utf8::next(at, valid.end());
        const bool isControl = character < 0x20 || (character >= 0x7F && character < 0xA0);
        if (isControl)
            out += fmt::format("\\x{:02x}", character);
        else
            utf8::unchecked::append(character, std::back_inserter(out));
    }
    return out;
}

} // namespace ringfire
