#include "core/import/logs/log_text.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

/// `clock` starts "10:20:07".
std::optional<LogTime> timeOnDay(std::optional<unsigned> month, std::optional<unsigned> day, std::string_view clock)
{
    if (clock.size() < 8 || clock[2] != ':' || clock[5] != ':')
        return std::nullopt;
    const auto hour = parseInteger<unsigned>(clock.substr(0, 2));
    const auto minute = parseInteger<unsigned>(clock.substr(3, 2));
    const auto second = parseInteger<unsigned>(clock.substr(6, 2));
    const bool isDate = month >= 1U && month <= 12U && day >= 1U && day <= 31U;
    if (!isDate || !hour || !minute || !second || hour > 23U || minute > 59U || second > 60U)
        return std::nullopt;
    return LogTime{*month, *day, static_cast<int>(*hour * 3600 + *minute * 60 + *second)};
}

} // namespace

std::string_view leadingWord(std::string_view text)
{
    return {text.begin(), std::ranges::find_if_not(text, isWordCharacter)};
}

std::optional<std::int64_t> leadingNumber(std::string_view text)
{
    text = trimmed(text);
    std::int64_t number = 0;
    const bool isNumber = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
    return isNumber ? std::optional(number) : std::nullopt;
}

std::optional<int> leadingRank(std::string_view text)
{
    const std::optional<std::int64_t> number = leadingNumber(text);
    return number >= 0 && number <= limits::kMostRanks ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::string_view leadingVersion(std::string_view text)
{
    constexpr std::size_t kLongestVersion = 12;
    const std::string_view version = text.substr(0, text.find_first_not_of("0123456789."));
    const bool isWhole = std::ranges::count(version, '.') == 2 && isDigit(version.back());
    return isWhole && version.size() <= kLongestVersion ? version : std::string_view();
}

std::optional<LogTime> timeWithYear(std::string_view text)
{
    constexpr std::size_t kClockAt = 11;
    if (text.size() < kClockAt || text[4] != '-' || text[7] != '-')
        return std::nullopt;
    return timeOnDay(parseInteger<unsigned>(text.substr(5, 2)), parseInteger<unsigned>(text.substr(8, 2)),
                     text.substr(kClockAt));
}

std::optional<LogTime> timeWithoutYear(std::string_view text)
{
    const std::string_view digits = leadingWord(text);
    const std::optional<unsigned> date = parseInteger<unsigned>(digits);
    return date ? timeOnDay(*date / 100, *date % 100, trimmed(text.substr(digits.size()))) : std::nullopt;
}

std::string_view labelOfLine(std::string_view line)
{
    line = trimmed(line);
    const std::string_view name(line.begin(), std::ranges::find_if_not(line, isHostCharacter));
    const std::string_view rest = line.substr(name.size());
    return rest == ":" || rest.starts_with(": ") ? name : std::string_view();
}

} // namespace ringfire
