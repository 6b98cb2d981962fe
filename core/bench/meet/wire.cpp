#include "core/bench/meet/wire.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace ringfire::bench {
namespace {

/// Takes one netstring off the front of `bytes`, unless it is incomplete.
std::optional<std::string_view> takeNetstring(std::string_view& bytes, std::size_t mostBytes)
{
    constexpr std::size_t kMostDigits = 10;
    const std::string_view digits = bytes.substr(0, bytes.substr(0, kMostDigits + 1).find_first_not_of("0123456789"));
    if (digits.size() == bytes.size() && digits.size() <= kMostDigits)
        return std::nullopt;
    const auto size = digits.size() <= kMostDigits ? parseInteger<std::size_t>(digits) : std::nullopt;
    if (!size || bytes[digits.size()] != ':' || *size > mostBytes)
        throw Error("a message between ranks is malformed or too long");
    const std::size_t end = digits.size() + 1 + *size;
    if (bytes.size() <= end)
        return std::nullopt;
    if (bytes[end] != ',')
        throw Error("a message between ranks is malformed");
    const std::string_view content = bytes.substr(digits.size() + 1, *size);
    bytes.remove_prefix(end + 1);
    return content;
}

} // namespace

std::string packFields(const Fields& fields)
{
    std::string bytes;
    for (const std::string& field : fields)
        bytes += fmt::format("{}:{},", field.size(), field);
    return bytes;
}

Fields unpackFields(std::string_view bytes)
{
    constexpr std::size_t kMostFields = 1 << 20;
    Fields fields;
    while (!bytes.empty()) {
        const auto field = takeNetstring(bytes, bytes.size());
        if (!field || fields.size() == kMostFields)
            throw Error("a message between ranks is cut short or too long");
        fields.emplace_back(*field);
    }
    return fields;
}

std::string frameOf(const Fields& fields)
{
    return packFields({packFields(fields)});
}

std::optional<Fields> FrameReader::next(std::size_t mostBytes)
{
    std::string_view rest = m_pending;
    const auto frame = takeNetstring(rest, mostBytes);
    if (!frame)
        return std::nullopt;
    if (frame->empty())
        throw Error("a message between ranks is empty");
    Fields fields = unpackFields(*frame);
    m_pending.erase(0, m_pending.size() - rest.size());
    return fields;
}

std::string_view valueOfWord(std::string_view line, std::string_view key)
{
    for (const std::string_view word : split(line, ' ')) {
        if (word.starts_with(key) && word.substr(key.size()).starts_with('='))
            return trimmed(word.substr(key.size() + 1));
    }
    return {};
}

std::string digestOf(std::string_view text)
{
    // FNV-1a.
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (const char c : text)
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01B3;
    return fmt::format("{:016x}", hash);
}

} // namespace ringfire::bench
