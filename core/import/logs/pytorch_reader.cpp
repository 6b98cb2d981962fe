#include "core/import/logs/pytorch_reader.h"

#include "core/base/text.h"
#include "core/import/logs/log_text.h"

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::string_view kRankPrefix = "[rank";
constexpr std::size_t kLongestLoggedName = 100;

struct GroupPrefix {
    std::string_view group;
    std::string_view description;
};

/// "[PG ID 1 PG GUID 2(tp) Rank 1]", "[PG 0 (default_pg) Rank 1]" or "[PG 0 Rank 1]".
GroupPrefix groupPrefixIn(std::string_view text)
{
    std::string_view inside = textAfter(text, "[PG ").substr(0, 2 * kLongestLoggedName);
    inside = inside.substr(0, inside.find("Rank "));
    const std::string_view description = textAfter(inside, "(");
    const std::string_view fromName = contains(inside, "GUID ") ? textAfter(inside, "GUID ") : inside;
    return {leadingWord(fromName), description.substr(0, description.rfind(')'))};
}

/// "[E305 10:20:07.912004113 ProcessGroupNCCL.cpp:757]".
std::optional<LogTime> timeOfWatchdog(std::string_view text)
{
    for (std::string_view rest = textAfter(text, "["); !rest.empty(); rest = textAfter(rest, "[")) {
        if (rest[0] != 'E' && rest[0] != 'W' && rest[0] != 'F')
            continue;
        if (const std::optional<LogTime> time = timeWithoutYear(rest.substr(1)))
            return time;
    }
    return std::nullopt;
}

/// The value of a line such as "  host      : node-a". Empty for any other.
std::string_view fieldOfReport(std::string_view line, std::string_view name)
{
    for (std::string_view rest = textAfter(line, name); !rest.empty(); rest = textAfter(rest, name)) {
        if (isSpace(rest[0]) && trimmed(rest).starts_with(':'))
            return trimmed(trimmed(rest).substr(1));
    }
    return {};
}

} // namespace

void PyTorchReader::read(std::string_view line, std::uint64_t number)
{
    m_line = number;
    if (!m_reports.empty() || contains(line, "Root Cause (") || contains(line, "Failures:"))
        readReport(line);
    if (contains(line, "Node failure on "))
        readLostHost(line);
    // Ranks that write at once share a line.
    std::optional<int> rank;
    for (std::string_view rest = line; !rest.empty();) {
        const std::size_t next = rest.find(kRankPrefix);
        readOutputOfRank(rest.substr(0, next), rank);
        rest = textAfter(rest, kRankPrefix);
        const std::string_view digits = leadingWord(rest);
        rank = rest.substr(digits.size()).starts_with("]:") ? leadingRank(digits) : std::nullopt;
        if (!rank)
            continue;
        rest.remove_prefix(digits.size() + 2);
        if (m_out.ranks.insert(*rank).second)
            m_out.countRecord();
    }
}

void PyTorchReader::readOutputOfRank(std::string_view text, std::optional<int> rank)
{
    if (const std::string_view fromRank = textAfter(text, "Rank "); !fromRank.empty()) {
        const WatchdogRank who{rank, leadingRank(fromRank)};
        if (contains(text, "Watchdog caught collective operation timeout"))
            return readTimeout(text, who);
        if (contains(text, "ast enqueued "))
            return readProgress(text, who);
        const bool endsProcess = contains(text, "watchdog got stuck") || contains(text, "terminated with exception");
        if (rank && endsProcess)
            return addException(textAfter(fromRank, "]"), *rank);
    }
    if (rank)
        readException(text, *rank);
}

void PyTorchReader::readTimeout(std::string_view text, WatchdogRank who)
{
    const std::string_view work = textAfter(text, "WorkNCCL(");
    const std::optional<std::int64_t> sequence = leadingNumber(textAfter(work, "SeqNum="));
    const std::string_view op = leadingWord(textAfter(work, "OpType=")).substr(0, kLongestLoggedName);
    const std::optional<LogTime> time = timeOfWatchdog(text);
    if (op.empty() || !isNew(who, sequence.value_or(-1), time, op))
        return;
    const GroupPrefix prefix = groupPrefixIn(text);
    const LoggedTimeout timeout{.group = std::string(prefix.group),
                                .groupDescription = std::string(prefix.description),
                                .sequence = sequence,
                                .op = std::string(op),
                                .elementsIn = leadingNumber(textAfter(work, "NumelIn=")),
                                .elementsOut = leadingNumber(textAfter(work, "NumelOut=")),
                                .waitedMilliseconds = leadingNumber(textAfter(work, "ran for ")),
                                .time = time,
                                .line = m_out.lineAt(m_line, text.substr(text.find("Watchdog caught")))};
    m_out.timeouts.push_back({timeout, who});
}

void PyTorchReader::readProgress(std::string_view text, WatchdogRank who)
{
    const std::string_view fromEnqueued = textAfter(textAfter(text, "ast enqueued "), "work:");
    // A number that the line's end cut short would be too low.
    if (!contains(fromEnqueued, "last completed"))
        return;
    const GroupPrefix prefix = groupPrefixIn(text);
    const std::string_view message = trimmed(textAfter(textAfter(text, "Rank "), "]"));
    const std::string_view beforeStatus = message.substr(0, message.find("ast enqueued "));
    const bool hasFailed = contains(beforeStatus, "at work") || contains(beforeStatus, "at NCCL work");
    // Some releases print -1 as an unsigned number.
    const std::int64_t enqueued = leadingNumber(fromEnqueued).value_or(-1);
    const std::optional<LogTime> time = timeOfWatchdog(text);
    if (!isNew(who, hasFailed ? ~enqueued : enqueued, time, prefix.group))
        return;
    const LoggedProgress progress{.group = std::string(prefix.group),
                                  .groupDescription = std::string(prefix.description),
                                  .lastEnqueued = enqueued,
                                  .failedAt = hasFailed ? leadingNumber(textAfter(beforeStatus, ":")) : std::nullopt,
                                  .time = time,
                                  .line = m_out.lineAt(m_line, message)};
    m_out.progress.push_back({progress, who});
}

void PyTorchReader::readException(std::string_view text, int rank)
{
    // PyTorch puts a space after the prefix of an uncaught traceback, in which only the last line is not indented.
    if (!text.starts_with(' '))
        return;
    text.remove_prefix(1);
    const std::string_view name = text.substr(0, text.find_first_of(": "));
    const bool isException = (name.ends_with("Error") || name.ends_with("Exception"))
        && (name.size() == text.size() || text[name.size()] == ':');
    if (isException)
        addException(text, rank);
}

/// Keeps a rank's first since the last report of torchrun, after which the job may have been started again.
void PyTorchReader::addException(std::string_view text, int rank)
{
    if (isNew({rank}, std::ssize(m_out.exits), {}, "exception"))
        m_out.exceptions.push_back({rank, m_out.lineAt(m_line, text)});
}

void PyTorchReader::readLostHost(std::string_view line)
{
    const std::string_view message = trimmed(textAfter(line, "srun: error:"));
    const std::string_view rest = textAfter(message, "Node failure on ").substr(0, kLongestLoggedName);
    const std::string_view host = shortHostName(rest.substr(0, rest.find_first_of(" \t")));
    if (!host.empty() && isNew({}, 0, {}, host))
        m_out.lostHosts.push_back({std::string(host), m_out.lineAt(m_line, message)});
}

void PyTorchReader::readReport(std::string_view line)
{
    constexpr std::uint64_t kLongestPause = 2000;
    const bool opensRootCause = contains(line, "Root Cause (first observed failure)");
    // Without a prefix, the line that opens the list would be its own label.
    const std::string_view label = trimmed(line) == "Failures:" ? std::string_view() : labelOfLine(line);
    if (opensRootCause || trimmed(line).ends_with("Failures:")) {
        std::erase_if(m_reports, [&](const auto& entry) { return entry.second.line.number + kLongestPause < m_line; });
        m_reports[std::string(label)] = {.isRootCause = opensRootCause, .line = m_out.lineAt(m_line)};
        return;
    }
    const auto report = m_reports.find(label);
    if (report == m_reports.end())
        return;
    LoggedExit& exit = report->second;
    if (exit.line.number + kLongestPause < m_line) {
        m_reports.erase(report);
    } else if (const std::string_view time = fieldOfReport(line, "time"); !time.empty()) {
        exit.time = timeWithYear(time);
    } else if (const std::string_view host = fieldOfReport(line, "host"); !host.empty()) {
        exit.host = shortHostName(host.substr(0, kLongestLoggedName));
    } else if (const std::string_view rank = fieldOfReport(line, "rank"); !rank.empty()) {
        exit.rank = leadingRank(rank);
    } else if (const std::string_view code = fieldOfReport(line, "exitcode"); !code.empty()) {
        exit.code = static_cast<int>(std::clamp<std::int64_t>(leadingNumber(code).value_or(0), -255, 255));
        exit.pid = leadingNumber(textAfter(code, "pid:"));
        exit.line = m_out.lineAt(m_line, line.substr(line.find("exitcode")));
        if (exit.rank && isNew({exit.rank}, exit.code, exit.time, exit.host))
            m_out.exits.push_back(exit);
        if (exit.isRootCause)
            m_reports.erase(report);
        else
            exit = {.line = m_out.lineAt(m_line)};
    }
}

bool PyTorchReader::isNew(const WatchdogRank& who, std::int64_t number, std::optional<LogTime> time,
                          std::string_view words)
{
    const auto key = std::tuple(who.global.value_or(-1), who.inGroup.value_or(-1), number,
                                time ? time->secondOfYear() : -1, std::hash<std::string_view>()(words));
    const bool isFirst = m_seen.insert(absl::Hash<std::remove_const_t<decltype(key)>>()(key)).second;
    if (isFirst)
        m_out.countRecord();
    return isFirst;
}

} // namespace ringfire
