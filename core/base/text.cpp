#include "core/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ringfire {
namespace {

bool isContinuation(char c)
{
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

/// Bytes in the character that starts `text`, or 0 if it is malformed, overlong or a surrogate.
std::size_t sequenceLength(std::string_view text)
{
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80)
        return 1;
    const std::size_t length = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (length == 0 || text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), isContinuation))
        return 0;
    const auto second = static_cast<unsigned char>(text[1]);
    const bool outOfRange = (lead == 0xE0 && second < 0xA0) || (lead == 0xED && second > 0x9F)
        || (lead == 0xF0 && second < 0x90) || (lead == 0xF4 && second > 0x8F);
    return outOfRange ? 0 : length;
}

std::size_t offsetOfCharacter(std::string_view text, std::size_t character)
{
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!isContinuation(text[at]) && character-- == 0)
            return at;
    }
    return text.size();
}

std::string_view takeDigits(std::string_view& text)
{
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

} // namespace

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
    if ((codePoint >= 0xD800 && codePoint <= 0xDFFF) || codePoint > 0x10FFFF)
        codePoint = 0xFFFD;
    const int extra = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    const char32_t lead = extra == 0 ? 0 : 0xFF80U >> extra;
    out += static_cast<char>(lead | (codePoint >> (6 * extra)));
    for (int shift = 6 * (extra - 1); shift >= 0; shift -= 6)
        out += static_cast<char>(0x80 | ((codePoint >> shift) & 0x3F));
}

bool isUtf8(std::string_view text)
{
    while (!text.empty()) {
        const std::size_t length = sequenceLength(text);
        if (length == 0)
            return false;
        text.remove_prefix(length);
    }
    return true;
}

std::string toUtf8(std::string_view text)
{
    if (isUtf8(text))
        return std::string(text);
    std::string out;
    while (!text.empty()) {
        const std::size_t length = sequenceLength(text);
        out += length == 0 ? "\uFFFD" : text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return out;
}

std::size_t utf8Length(std::string_view text)
{
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, isContinuation));
}

std::string elideMiddle(std::string_view text, std::size_t most)
{
    const std::size_t length = utf8Length(text);
    if (length <= most || most == 0)
        return std::string(most == 0 ? "" : text);
    const std::size_t tail = (most - 1) / 2;
    return fmt::format("{}…{}", text.substr(0, offsetOfCharacter(text, most - 1 - tail)),
                       text.substr(offsetOfCharacter(text, length - tail)));
}

std::string printable(std::string_view text)
{
    std::string out;
    for (const char c : toUtf8(text)) {
        const auto byte = static_cast<unsigned char>(c);
        const bool isC1 = byte >= 0x80 && byte < 0xA0 && out.ends_with('\xC2');
        if (isC1)
            out.pop_back();
        if (byte < 0x20 || byte == 0x7F || isC1)
            out += fmt::format("\\x{:02x}", byte);
        else
            out += c;
    }
    return out;
}

} // namespace ringfire
