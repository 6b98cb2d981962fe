#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/collectives/majority.h"
#include "core/analysis/logs/log_findings.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

struct VersionUsers {
    std::vector<int> ranks;
    std::set<std::string> hostsWithoutRanks;
    std::size_t count = 0;
    LogLine line;
};

class VersionTally {
public:
    explicit VersionTally(std::map<int, std::string>& byRank)
        : m_byRank(byRank)
    {
    }

    void addRank(int rank, const std::string& version, const LogLine& line = {})
    {
        if (!version.empty() && m_byRank.try_emplace(rank, version).second)
            usersOf(version, line).ranks.push_back(rank);
    }

    void addLog(const JobLog& log)
    {
        for (const LoggedProcess& process : log.processes) {
            if (process.rank)
                addRank(*process.rank, process.version, process.versionLine);
            else if (!process.version.empty())
                usersOf(process.version, process.versionLine).hostsWithoutRanks.insert(process.host);
        }
        for (const auto& [rank, warned] : log.warnedVersions)
            addRank(rank, warned.first, warned.second);
    }

    [[nodiscard]] const std::map<std::string, VersionUsers>& versions() const { return m_users; }

private:
    VersionUsers& usersOf(const std::string& version, const LogLine& line)
    {
        VersionUsers& users = m_users[version];
        ++users.count;
        if (!users.line.file)
            users.line = line;
        return users;
    }

    std::map<int, std::string>& m_byRank;
    std::map<std::string, VersionUsers> m_users;
};

std::string describeUsers(const VersionUsers& users, const RankHosts& hosts)
{
    if (!users.ranks.empty())
        return hosts.describe(users.ranks);
    return "ranks on " + listInWords({users.hostsWithoutRanks.begin(), users.hostsWithoutRanks.end()});
}

} // namespace

std::optional<LogFinding> findVersionMismatch(const Capture& capture, const RankHosts& hosts,
                                              std::map<int, std::string>& versions)
{
    // A dump may have the version that PyTorch was built with, and a log the one that was loaded. So the two are
    // never compared with each other.
    VersionTally logged(versions);
    if (capture.log)
        logged.addLog(*capture.log);
    std::map<int, std::string> dumpedVersions;
    VersionTally dumped(dumpedVersions);
    for (const Rank& rank : capture.ranks) {
        if (rank.flight && rank.number)
            dumped.addRank(*rank.number, rank.flight->libraryVersion);
    }
    if (versions.empty())
        versions = dumpedVersions;
    const std::map<std::string, VersionUsers>& all =
        logged.versions().size() > 1 ? logged.versions() : dumped.versions();
    if (all.size() < 2)
        return std::nullopt;

    const auto* majority = majorityOf(all, [](const auto& entry) { return entry.second.count; });
    LogFinding found = logFinding("version-mismatch", {}, {});
    std::vector<std::string> names;
    std::vector<std::string> sentences;
    std::set<std::string> oddHosts;
    for (const auto& [version, users] : all) {
        names.push_back(version);
        sentences.push_back(fmt::format("{} is used by {}.", version, describeUsers(users, hosts)));
        if (majority && version == majority->first)
            continue;
        found.ranks.insert(found.ranks.end(), users.ranks.begin(), users.ranks.end());
        oddHosts.insert(users.hostsWithoutRanks.begin(), users.hostsWithoutRanks.end());
        if (!found.line.file)
            found.line = users.line;
    }
    std::ranges::sort(found.ranks);
    std::ranges::copy(hosts.of(found.ranks), std::inserter(oddHosts, oddHosts.end()));
    found.hosts = {oddHosts.begin(), oddHosts.end()};
    found.isFailure = true;
    found.finding.headline = !majority || found.ranks.empty()
        ? fmt::format("The ranks run different versions of NCCL: {}.", listInWords(names))
        : fmt::format("{} {} a different version of NCCL from the rest.", withCapital(hosts.describe(found.ranks)),
                      found.ranks.size() == 1 ? "runs" : "run");
    found.finding.detail = "Version " + join(sentences, " Version ");
    found.remedy = "Different versions can hang or give wrong results. Give every host the same image, and check that "
                   "LD_LIBRARY_PATH finds the same libnccl on each.";
    return found;
}

} // namespace ringfire
