#include "core/analysis/logs/log_findings.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

/// Its ends in order. The first is empty if the line names no peer.
using HostPair = std::pair<std::string, std::string>;

HostPair linkOf(const LoggedProcess& process)
{
    const LoggedLinkFault& fault = *process.linkFault;
    const std::string& peer = fault.peerHost.empty() ? fault.peerAddress : fault.peerHost;
    return std::minmax(process.host, peer);
}

std::string headlineOnLinks(const std::set<HostPair>& links)
{
    const auto& [first, second] = *links.begin();
    if (links.size() == 1 && (first.empty() || first == second))
        return fmt::format("A network link of {} failed.", second);
    if (links.size() == 1)
        return fmt::format("The network failed between {} and {}.", first, second);
    for (const std::string& end : {first, second}) {
        const auto endsThere = [&](const HostPair& link) { return link.first == end || link.second == end; };
        if (!end.empty() && std::ranges::all_of(links, endsThere))
            return fmt::format("{} network links failed, and all of them end at {}.", links.size(), end);
    }
    return fmt::format("{} network links failed.", links.size());
}

} // namespace

std::optional<LogFinding> findLinkFault(const JobLog& log)
{
    std::vector<const LoggedProcess*> witnesses;
    std::set<HostPair> links;
    for (const LoggedProcess& process : log.processes) {
        if (process.linkFault) {
            witnesses.push_back(&process);
            links.insert(linkOf(process));
        }
    }
    if (witnesses.empty())
        return std::nullopt;
    LogFinding found = logFinding("link-fault", headlineOnLinks(links), {});
    setProcessesOf(found, witnesses);
    const auto order = [](const LoggedProcess* process) {
        return std::tuple(!process->linkFault->time, process->linkFault->time, process->linkFault->line.number);
    };
    const LoggedLinkFault& first = *std::ranges::min(witnesses, {}, order)->linkFault;
    found.line = first.line;
    found.finding.detail =
        fmt::format("The network adapter reported a failed transfer for {}{}.", describeProcesses(witnesses),
                    first.time ? ", first at " + first.time->text() : "");
    std::set<std::string> hosts(found.hosts.begin(), found.hosts.end());
    std::vector<std::string> named;
    for (const auto& [one, other] : links) {
        if (!one.empty())
            named.push_back(fmt::format("{} to {}", one, other));
    }
    for (const LoggedProcess* witness : witnesses) {
        if (!witness->linkFault->peerHost.empty())
            hosts.insert(witness->linkFault->peerHost);
    }
    found.hosts = {hosts.begin(), hosts.end()};
    if (links.size() > 1 && !named.empty())
        found.finding.detail += " The links are " + listInWords(named) + '.';
    const std::string& text = first.line.text;
    const bool isRetryExceeded =
        contains(text, "status=12") || contains(text, "error 12") || contains(text, "RETRY_EXC");
    if (isRetryExceeded) {
        found.remedy = "The peer did not answer. Check that it was still running, and the cables and port counters at "
                       "both ends. If it fails at once, check the routes and NCCL_IB_GID_INDEX.";
    } else {
        found.remedy =
            "Look up the status in this line, and read the kernel's log at both ends. A protection or access "
            "error points at the driver or at GPUDirect, and not at a cable.";
    }
    return found;
}

} // namespace ringfire
