#include "core/import/logs/nccl_message.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

/// Takes the characters that pass a test off the end of `text`.
std::string_view takeLast(std::string_view& text, bool (*passes)(char))
{
    std::size_t start = text.size();
    while (start > 0 && passes(text[start - 1]))
        --start;
    const std::string_view taken = text.substr(start);
    text.remove_suffix(taken.size());
    return taken;
}

bool dropSuffix(std::string_view& text, std::string_view suffix)
{
    const bool hasIt = text.ends_with(suffix);
    text.remove_suffix(hasIt ? suffix.size() : 0);
    return hasIt;
}

void splitOffDate(NcclMessage& message)
{
    constexpr std::size_t kShortestDate = 19;
    constexpr std::size_t kLongestDate = 30;
    std::string_view rest = message.before;
    takeLast(rest, isSpace);
    if (!dropSuffix(rest, "]"))
        return;
    const std::size_t open = rest.rfind('[');
    const std::string_view date = open == std::string_view::npos ? std::string_view() : rest.substr(open + 1);
    if (date.size() < kShortestDate || date.size() > kLongestDate || date[4] != '-' || date[13] != ':')
        return;
    message.date = date.substr(0, kShortestDate);
    message.before = rest.substr(0, open);
}

/// Reads backwards from the word NCCL.
std::optional<NcclMessage> messageWithHeader(std::string_view header)
{
    constexpr std::size_t kLongestSourcePlace = 200;
    const std::size_t earliest = header.size() - std::min(header.size(), kLongestSourcePlace);
    const std::size_t close = header.substr(earliest).rfind(']');
    if (close == std::string_view::npos)
        return std::nullopt;
    std::string_view rest = header.substr(0, earliest + close);
    const std::optional<int> device = parseInteger<int>(takeLast(rest, isDigit));
    const bool hasNoDevice = dropSuffix(rest, "-");
    if (!device || !dropSuffix(rest, "[") || takeLast(rest, isSpace).empty() || takeLast(rest, isDigit).empty()
        || !dropSuffix(rest, ":"))
        return std::nullopt;
    const std::optional<std::int64_t> pid = parseInteger<std::int64_t>(takeLast(rest, isDigit));
    if (!pid || !dropSuffix(rest, ":"))
        return std::nullopt;
    NcclMessage message{.host = takeLast(rest, isHostCharacter), .pid = *pid, .device = hasNoDevice ? -1 : *device};
    message.before = rest;
    splitOffDate(message);
    return message.host.empty() ? std::nullopt : std::optional(message);
}

} // namespace

std::optional<NcclMessage> findNcclMessage(std::string_view line)
{
    constexpr std::string_view kMark = "NCCL ";
    for (std::size_t at = line.find(kMark); at != std::string_view::npos; at = line.find(kMark, at + 1)) {
        const std::string_view rest = line.substr(at + kMark.size());
        const std::string_view level = rest.substr(0, rest.starts_with("TRACE") ? 5 : 4);
        if (level != "INFO" && level != "WARN" && level != "TRACE")
            continue;
        if (std::optional<NcclMessage> message = messageWithHeader(line.substr(0, at))) {
            message->isWarning = level == "WARN";
            message->text = trimmed(rest.substr(level.size()));
            return message;
        }
    }
    return std::nullopt;
}

} // namespace ringfire
