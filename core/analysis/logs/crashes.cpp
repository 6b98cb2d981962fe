// The rank or the host that ended first, by exceptions and by what torchrun and Slurm report.

#include "core/analysis/logs/log_findings.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <csignal>

namespace ringfire {
namespace {

/// How one rank ended. It has at least one of the two.
struct RankEnd {
    const LoggedException* exception = nullptr;
    const LoggedExit* exit = nullptr;

    [[nodiscard]] int rank() const { return exception ? exception->rank : *exit->rank; }

    /// A rank whose peer has gone raises one of these, or is ended by its watchdog or its launcher.
    [[nodiscard]] bool isOfVictim() const
    {
        if (!exception)
            return exit->code == -SIGABRT || exit->code == -SIGTERM;
        const auto isSaid = [&](std::string_view words) { return contains(exception->line.text, words); };
        return std::ranges::any_of(std::array{"DistBackendError", "DistNetworkError", "NCCL error", "NCCL communicator",
                                              "by peer", "SignalException", "Timed out", "watchdog got stuck"},
                                   isSaid);
    }
};

/// torchrun's root causes first, the earliest of them first.
std::vector<RankEnd> rankEndsIn(const JobLog& log)
{
    std::map<int, const LoggedException*> exceptions;
    for (const LoggedException& exception : log.exceptions)
        exceptions[exception.rank] = &exception;
    std::vector<RankEnd> ends;
    for (const LoggedExit& exit : log.exits) {
        if (exit.isRootCause)
            ends.push_back({exceptions[*exit.rank], &exit});
    }
    for (const LoggedException& exception : log.exceptions)
        ends.push_back({&exception});
    return ends;
}

LogFinding findingOnLostHosts(const JobLog& log)
{
    std::set<std::string> hosts;
    for (const LostHost& lost : log.lostHosts)
        hosts.insert(lost.host);
    LogFinding found = logFinding("crash", fmt::format("Slurm lost {}.", listInWords({hosts.begin(), hosts.end()})),
                                  "The ranks on the other hosts then wait until they time out or are ended.");
    for (const auto& [rank, host] : log.hosts) {
        if (hosts.contains(host))
            found.ranks.push_back(rank);
    }
    found.hosts = {hosts.begin(), hosts.end()};
    found.line = log.lostHosts[0].line;
    found.remedy = "Keep the host out of the next run, and read its system log.";
    return found;
}

LogFinding findingOnEnd(const RankEnd& end, const JobLog& log, const RankHosts& hosts)
{
    const bool ranOutOfMemory = end.exception && contains(end.exception->line.text, "out of memory");
    const std::string_view verb = end.exit ? "was the first to exit" : "failed";
    const std::vector ranks{end.rank()};
    LogFinding found =
        logFinding(ranOutOfMemory ? "out-of-memory" : "crash",
                   fmt::format("{} {}.", hosts.describe(ranks), ranOutOfMemory ? "ran out of memory" : verb), {});
    std::vector<std::string> sentences;
    if (end.exit)
        sentences.push_back(fmt::format("It ended {}{}.", describeExit(*end.exit),
                                        end.exit->time ? ", at " + end.exit->time->text() : ""));
    if (log.exceptions.size() > 1)
        sentences.push_back(fmt::format("{} reported errors in all.", formatCount(log.exceptions.size(), "rank")));
    if (!log.timeouts.empty())
        sentences.emplace_back("Other ranks timed out.");
    found.finding.detail = join(sentences, " ");
    found.ranks = ranks;
    found.hosts = hosts.of(ranks);
    found.line = end.exception ? end.exception->line : end.exit->line;
    if (ranOutOfMemory)
        found.remedy = "To see what was live then, add a snapshot from torch.cuda.memory._record_memory_history().";
    else if (end.isOfVictim())
        found.remedy = "A rank also ends this way when a peer has died, so open the logs of all hosts together.";
    else
        found.remedy = "Read its output above this line.";
    return found;
}

} // namespace

std::optional<LogFinding> findOwnCrash(const JobLog& log, const RankHosts& hosts)
{
    if (!log.lostHosts.empty())
        return findingOnLostHosts(log);
    std::set<std::optional<int>> waiting;
    std::optional<LogTime> firstLinkFault;
    for (const LoggedTimeout& timeout : log.timeouts)
        waiting.insert(timeout.rank);
    for (const LoggedProcess& process : log.processes) {
        if (!process.linkFault)
            continue;
        waiting.insert(process.rank);
        if (process.linkFault->time && (!firstLinkFault || process.linkFault->time < firstLinkFault))
            firstLinkFault = process.linkFault->time;
    }
    const std::optional<LogTime> firstTimeout = log.timeouts.empty() ? std::nullopt : log.timeouts[0].time;
    for (const RankEnd& end : rankEndsIn(log)) {
        const std::optional<LogTime> time = end.exit ? end.exit->time : std::nullopt;
        const bool cameLater = (firstLinkFault && time > firstLinkFault) || (firstTimeout && time > firstTimeout);
        // Without an exception, an end after another failure is the launcher's work.
        if (!end.isOfVictim() && !waiting.contains(end.rank()) && (end.exception || !cameLater))
            return findingOnEnd(end, log, hosts);
    }
    return std::nullopt;
}

std::optional<LogFinding> findAnyCrash(const JobLog& log, const RankHosts& hosts)
{
    const std::vector<RankEnd> ends = rankEndsIn(log);
    return ends.empty() ? std::nullopt : std::optional(findingOnEnd(ends[0], log, hosts));
}

} // namespace ringfire
