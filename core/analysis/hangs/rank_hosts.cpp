#include "core/analysis/hangs/rank_hosts.h"

#include "core/analysis/collectives/collective_match.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <csignal>

namespace ringfire {

RankHosts::RankHosts(const Capture& capture)
{
    for (const Rank& rank : capture.ranks) {
        if (rank.number && !rank.host.empty())
            m_hosts[*rank.number] = rank.host;
    }
    if (!capture.log)
        return;
    // A trace may spell a host in full, and one host must have one name.
    std::map<std::string, std::string, std::less<>> fullNames;
    for (const auto& [rank, host] : m_hosts)
        fullNames.emplace(shortHostName(host), host);
    for (const auto& [rank, host] : capture.log->hosts) {
        const auto full = fullNames.find(shortHostName(host));
        m_hosts.try_emplace(rank, full == fullNames.end() ? printable(host) : full->second);
    }
}

std::string RankHosts::of(int rank) const
{
    const auto found = m_hosts.find(rank);
    return found == m_hosts.end() ? "" : found->second;
}

std::vector<std::string> RankHosts::of(const std::vector<int>& ranks) const
{
    std::set<std::string> hosts;
    for (const int rank : ranks)
        hosts.insert(of(rank));
    hosts.erase("");
    return {hosts.begin(), hosts.end()};
}

std::string RankHosts::wordsOn(const std::vector<int>& ranks) const
{
    const bool knowsAll = std::ranges::all_of(ranks, [this](int rank) { return m_hosts.contains(rank); });
    return knowsAll && !ranks.empty() ? " on " + listInWords(of(ranks)) : "";
}

std::string RankHosts::describe(const std::vector<int>& ranks) const
{
    return describeRanks(ranks) + wordsOn(ranks);
}

std::string describeExit(const LoggedExit& exit)
{
    if (exit.code == -SIGKILL)
        return "by SIGKILL, as when a host runs out of memory";
    return exit.code < 0 ? fmt::format("by signal {}", -exit.code) : fmt::format("with exit code {}", exit.code);
}

std::optional<LastWords> lastWordsOf(const JobLog& log, const std::vector<int>& ranks)
{
    const std::set<std::optional<int>> wanted(ranks.begin(), ranks.end());
    for (const LostHost& lost : log.lostHosts) {
        const auto wasThere = [&](int rank) { return log.hosts.contains(rank) && log.hosts.at(rank) == lost.host; };
        if (std::ranges::any_of(ranks, wasThere))
            return LastWords{fmt::format("Slurm lost {}.", lost.host), lost.line};
    }
    for (const LoggedException& exception : log.exceptions) {
        if (wanted.contains(exception.rank))
            return LastWords{fmt::format("Rank {} reported an error.", exception.rank), exception.line};
    }
    for (const LoggedProcess& process : log.processes) {
        if (process.firstWarning && wanted.contains(process.rank))
            return LastWords{fmt::format("NCCL gave a warning on rank {}.", *process.rank), process.firstWarning->line};
    }
    // A launcher ends the others with SIGTERM, and the watchdog ends its own with SIGABRT.
    for (const LoggedExit& exit : log.exits) {
        const bool isOwnEnd = exit.code != -SIGTERM && exit.code != -SIGABRT;
        if (isOwnEnd && wanted.contains(exit.rank))
            return LastWords{fmt::format("Rank {} ended {}.", *exit.rank, describeExit(exit)), exit.line};
    }
    return std::nullopt;
}

} // namespace ringfire
