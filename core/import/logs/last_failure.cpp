#include "core/import/logs/last_failure.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// What the clocks of hosts, and the moments at which their watchdogs look, may differ by.
constexpr std::int64_t kWatchdogSlackSeconds = 30;

/// Before PyTorch 2.2 a line has only the rank within its group, which is the global one in the default group.
std::optional<int> globalRankOf(const WatchdogRank& who, const std::string& group)
{
    if (who.global)
        return who.global;
    return group.empty() || group == "0" ? who.inGroup : std::nullopt;
}

using TimeoutRecords = std::vector<TimeoutRecord>;

/// A call that began after others had timed out is of a job that was started again.
std::vector<TimeoutRecords> hangsByTime(TimeoutRecords timeouts)
{
    constexpr std::int64_t kDefaultWaitMilliseconds = 600'000;
    std::ranges::stable_sort(timeouts, {}, &TimeoutRecord::time);
    std::vector<TimeoutRecords> hangs;
    for (TimeoutRecord& timeout : timeouts) {
        const std::int64_t waited = timeout.waitedMilliseconds.value_or(kDefaultWaitMilliseconds) / 1000;
        const bool isLater = !hangs.empty() && timeout.time
            && timeout.time->secondsFrom(*hangs.back()[0].time) - kWatchdogSlackSeconds
                > std::max<std::int64_t>(waited, 0);
        if (hangs.empty() || isLater)
            hangs.emplace_back();
        hangs.back().push_back(std::move(timeout));
    }
    return hangs;
}

/// Hosts may have other time zones. Then other ranks time out in the same call.
bool areOneHang(const TimeoutRecords& a, const TimeoutRecords& b)
{
    std::set<std::pair<std::optional<int>, std::optional<int>>> ranks;
    std::set<std::pair<std::optional<std::int64_t>, std::string_view>> calls;
    for (const TimeoutRecord& timeout : a) {
        ranks.emplace(timeout.who.global, timeout.who.inGroup);
        calls.emplace(timeout.sequence, timeout.op);
    }
    const auto repeatsRank = [&](const TimeoutRecord& one) {
        return ranks.contains({one.who.global, one.who.inGroup});
    };
    const auto repeatsCall = [&](const TimeoutRecord& one) { return calls.contains({one.sequence, one.op}); };
    return std::ranges::none_of(b, repeatsRank) && std::ranges::any_of(b, repeatsCall);
}

/// Sorts the timeouts, and drops those of earlier hangs. Returns how many hangs there were.
std::size_t keepLastHang(TimeoutRecords& timeouts)
{
    std::vector<TimeoutRecords> hangs = hangsByTime(std::move(timeouts));
    for (timeouts.clear(); !hangs.empty() && (timeouts.empty() || areOneHang(timeouts, hangs.back())); hangs.pop_back())
        timeouts.insert(timeouts.begin(), hangs.back().begin(), hangs.back().end());
    return hangs.size() + 1;
}

/// The hosts of one attempt report within this of each other, and of a timeout.
constexpr std::int64_t kLongestEndingSeconds = 1800;

/// Sorts the exits, and returns the first of the last attempt. Each host has one root cause in an attempt.
std::vector<LoggedExit>::iterator lastAttemptIn(std::vector<LoggedExit>& exits)
{
    std::ranges::stable_sort(exits, {}, [](const LoggedExit& exit) { return std::pair(exit.time, !exit.isRootCause); });
    auto first = exits.begin();
    std::map<std::string, LoggedExit*> rootCauses;
    for (auto exit = first; exit != exits.end(); ++exit) {
        const bool isLater = exit->time && first->time && exit->time->secondsFrom(*first->time) > kLongestEndingSeconds;
        const auto earlier = exit->isRootCause ? rootCauses.find(exit->host) : rootCauses.end();
        if (isLater || (earlier != rootCauses.end() && earlier->second->pid != exit->pid)) {
            first = exit;
            rootCauses.clear();
        }
        if (exit->isRootCause)
            rootCauses[exit->host] = &*exit;
    }
    return first;
}

} // namespace

void settleLastHang(std::vector<TimeoutRecord> timeouts, const std::vector<ProgressRecord>& progress, JobLog& out)
{
    // The text of a timeout is printed again as the process ends, with neither the prefix nor the time.
    if (std::ranges::any_of(timeouts, [](const TimeoutRecord& timeout) { return timeout.who.global.has_value(); }))
        std::erase_if(timeouts, [](const TimeoutRecord& timeout) { return !timeout.who.global; });
    if (std::ranges::any_of(timeouts, [](const TimeoutRecord& timeout) { return timeout.time.has_value(); }))
        std::erase_if(timeouts, [](const TimeoutRecord& timeout) { return !timeout.time; });
    if (timeouts.empty())
        return;
    const std::size_t hangs = keepLastHang(timeouts);
    if (hangs > 1)
        out.notes.push_back(fmt::format("The logs show {} hangs, and only the last is described.", hangs));

    const std::optional<LogTime> start = timeouts[0].time;
    using Failure =
        std::tuple<std::optional<int>, std::optional<int>, std::optional<std::int64_t>>; // the ranks, and the call
    std::map<Failure, const ProgressRecord*> failures;
    for (const ProgressRecord& record : progress) {
        if (hangs > 1 && start && record.time
            && record.time->secondOfYear() < start->secondOfYear() - kWatchdogSlackSeconds)
            continue;
        out.progress.push_back(record);
        out.progress.back().rank = globalRankOf(record.who, record.group);
        if (record.failedAt)
            failures.try_emplace({record.who.global, record.who.inGroup, *record.failedAt}, &record);
    }
    std::set<std::pair<Failure, std::string>> seen;
    for (TimeoutRecord& timeout : timeouts) {
        const Failure failure{timeout.who.global, timeout.who.inGroup, timeout.sequence};
        if (!seen.emplace(failure, timeout.op).second)
            continue;
        if (const auto status = failures.find(failure); status != failures.end()) {
            timeout.group = status->second->group;
            timeout.groupDescription = status->second->groupDescription;
        }
        timeout.rank = globalRankOf(timeout.who, timeout.group);
        out.timeouts.push_back(timeout);
    }
}

void settleLastEnds(std::vector<LoggedExit> exits, const std::vector<LoggedException>& exceptions, JobLog& out)
{
    auto first = lastAttemptIn(exits);
    if (first != exits.end() && first->time && !out.timeouts.empty() && out.timeouts[0].time) {
        // A rank that ends holds the others up for as long as they wait.
        const LoggedTimeout& timeout = out.timeouts[0];
        const std::int64_t gap =
            exits.back().time->secondsFrom(*timeout.time) - timeout.waitedMilliseconds.value_or(0) / 1000;
        if (gap > kLongestEndingSeconds && exits.back().time < timeout.time) {
            first = exits.end();
        } else if (gap > kLongestEndingSeconds && first->time > out.timeouts.back().time) {
            out.notes.push_back(fmt::format("An earlier attempt hung: see {}.", timeout.line.place()));
            out.timeouts.clear();
            out.progress.clear();
        }
    }
    std::map<const std::string*, std::uint64_t> earlierEnds; // the last line of the earlier attempts, by file
    for (const LoggedExit& exit : std::ranges::subrange(exits.begin(), first))
        earlierEnds[exit.line.file.get()] = std::max(earlierEnds[exit.line.file.get()], exit.line.number);
    if (!earlierEnds.empty())
        out.notes.emplace_back("The job failed more than once, and only the last time is described.");
    out.exits.assign(first, exits.end());
    std::ranges::stable_partition(out.exits, &LoggedExit::isRootCause);

    std::set<int> failed;
    for (const LoggedException& exception : exceptions) {
        if (exception.line.number > earlierEnds[exception.line.file.get()] && failed.insert(exception.rank).second)
            out.exceptions.push_back(exception);
    }
}

} // namespace ringfire
