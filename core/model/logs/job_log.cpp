#include "core/model/logs/job_log.h"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <filesystem>

namespace ringfire {

std::string LogLine::place() const
{
    return file ? fmt::format("{}:{}", *file, number) : "";
}

std::string quoteOf(const LogLine& line)
{
    return line.file ? fmt::format("{}: {}", line.place(), line.text) : "";
}

std::string shortQuoteOf(const LogLine& line)
{
    if (!line.file)
        return {};
    const std::filesystem::path path = *line.file;
    return fmt::format("{}:{}: {}", (path.parent_path().filename() / path.filename()).string(), line.number, line.text);
}

std::int64_t LogTime::secondOfYear() const
{
    constexpr std::chrono::year kLeapYear{2024};
    constexpr std::int64_t kSecondsInDay = 86'400;
    const std::chrono::sys_days date = kLeapYear / std::chrono::month(month) / std::chrono::day(day);
    return (date - std::chrono::sys_days(kLeapYear / 1 / 1)).count() * kSecondsInDay + second;
}

std::int64_t LogTime::secondsFrom(const LogTime& other) const
{
    constexpr std::int64_t kSecondsInYear = std::int64_t{366} * 86'400;
    const std::int64_t seconds = std::abs(secondOfYear() - other.secondOfYear());
    return std::min(seconds, std::abs(kSecondsInYear - seconds));
}

std::string LogTime::text() const
{
    constexpr std::array kMonths{"January", "February", "March",     "April",   "May",      "June",
                                 "July",    "August",   "September", "October", "November", "December"};
    return fmt::format("{:02}:{:02}:{:02} on {} {}", second / 3600, second / 60 % 60, second % 60, day,
                       kMonths.at(month - 1));
}

std::string LoggedTimeout::describeCall() const
{
    return sequence ? fmt::format("{} #{}", op, *sequence) : op;
}

std::string_view shortHostName(std::string_view host)
{
    const std::string_view first = host.substr(0, host.find('.'));
    const bool isAddress = first.find_first_not_of("0123456789") == std::string_view::npos;
    return isAddress ? host : first;
}

} // namespace ringfire
