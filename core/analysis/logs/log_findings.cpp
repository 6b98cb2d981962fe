#include "core/analysis/logs/log_findings.h"

#include "core/analysis/collectives/collective_match.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

std::vector<int> ranksFirstToFail(const JobLog& log)
{
    std::map<LogTime, std::set<int>> byTime;
    for (const LoggedTimeout& timeout : log.timeouts) {
        if (timeout.rank && timeout.time)
            byTime[*timeout.time].insert(*timeout.rank);
    }
    for (const LoggedProcess& process : log.processes) {
        if (process.rank && process.firstWarning && process.firstWarning->time)
            byTime[*process.firstWarning->time].insert(*process.rank);
    }
    return byTime.empty() ? std::vector<int>()
                          : std::vector(byTime.begin()->second.begin(), byTime.begin()->second.end());
}

std::vector<int> ranksOfProcesses(const std::vector<const LoggedProcess*>& processes)
{
    std::set<int> ranks;
    for (const LoggedProcess* process : processes) {
        if (process->rank)
            ranks.insert(*process->rank);
    }
    return {ranks.begin(), ranks.end()};
}

std::vector<std::string> hostsOfProcesses(const std::vector<const LoggedProcess*>& processes)
{
    std::set<std::string> hosts;
    for (const LoggedProcess* process : processes)
        hosts.insert(process->host);
    return {hosts.begin(), hosts.end()};
}

bool blamesRanks(const std::optional<FlightDiagnosis>& flight)
{
    return flight && std::ranges::any_of(flight->causes, [](const FlightCause& cause) { return !cause.ranks.empty(); });
}

/// Warnings that are no finding may still be why a job failed.
void remarkOnWarnings(const JobLog& log, LogAnalysis& out)
{
    std::vector<const LoggedProcess*> warned;
    for (const LoggedProcess& process : log.processes) {
        if (process.firstWarning)
            warned.push_back(&process);
    }
    if (warned.empty() || std::ranges::any_of(out.findings, &LogFinding::isFailure))
        return;

    out.remarks.push_back(fmt::format("NCCL gave warnings for {}. One is at {}", describeProcesses(warned),
                                      quoteOf(warned[0]->firstWarning->line)));
}

/// A crash, a dead link, a hang and the end of the other ranks follow from each other, so only the first is told.
void addFailures(const JobLog& log, const RankHosts& hosts, const std::optional<FlightDiagnosis>& flight,
                 LogAnalysis& out)
{
    if (const std::optional<LogFinding> crash = findOwnCrash(log, hosts)) {
        const auto isOfCrashedRank = [&](const FlightCause& cause) {
            return cause.logLine.place() == crash->line.place();
        };
        if (!flight || std::ranges::none_of(flight->causes, isOfCrashedRank))
            out.findings.push_back(*crash);
        return;
    }
    const std::optional<LogFinding> linkFault = findLinkFault(log);
    std::optional<LogFinding> hang = blamesRanks(flight) ? std::nullopt : findLoggedHang(log, hosts, out.firstToFail);
    const std::optional<LogFinding> oddStack = findOddStack(out.stackGroups);
    const bool isToldElsewhere = linkFault || oddStack || (flight && !flight->causes.empty());
    if (hang && hang->ranks.empty() && isToldElsewhere)
        hang.reset();
    if (linkFault)
        out.findings.push_back(*linkFault);
    if (hang)
        out.findings.push_back(*hang);

    const auto isOfOddRanks = [&](const std::vector<int>& ranks) { return !ranks.empty() && ranks == oddStack->ranks; };
    if (oddStack && hang && isOfOddRanks(hang->ranks)) {
        out.findings.back().finding.detail += " py-spy found it in " + out.stackGroups[0].describePlace() + '.';
        out.findings.back().frame = oddStack->frame;
    } else if (oddStack && !(flight && std::ranges::any_of(flight->causes, isOfOddRanks, &FlightCause::ranks))) {
        out.findings.push_back(*oddStack);
    }
    if (out.findings.empty() && !blamesRanks(flight)) {
        if (const std::optional<LogFinding> crash = findAnyCrash(log, hosts))
            out.findings.push_back(*crash);
    }
}

} // namespace

LogFinding logFinding(std::string kind, std::string headline, std::string detail)
{
    return {
        {std::move(kind), withCapital(std::move(headline)), std::move(detail), std::nullopt, {.tab = Tab::Overview}}};
}

void setProcessesOf(LogFinding& finding, const std::vector<const LoggedProcess*>& processes)
{
    finding.ranks = ranksOfProcesses(processes);
    finding.hosts = hostsOfProcesses(processes);
}

std::string describeProcesses(const std::vector<const LoggedProcess*>& processes)
{
    const bool knowsAllRanks =
        std::ranges::all_of(processes, [](const LoggedProcess* one) { return one->rank.has_value(); });
    const std::string who =
        knowsAllRanks ? describeRanks(ranksOfProcesses(processes)) : formatCount(processes.size(), "rank");
    return who + " on " + listInWords(hostsOfProcesses(processes));
}

LogAnalysis analyseLogs(const Capture& capture, const std::optional<FlightDiagnosis>& flight)
{
    LogAnalysis analysis;
    if (!capture.log && !flight)
        return analysis;
    const RankHosts hosts(capture);
    if (const std::optional<LogFinding> mismatch = findVersionMismatch(capture, hosts, analysis.versions))
        analysis.findings.push_back(*mismatch);
    if (!capture.log)
        return analysis;
    analysis.firstToFail = ranksFirstToFail(*capture.log);
    analysis.stackGroups = groupByStack(*capture.log);
    addFailures(*capture.log, hosts, flight, analysis);
    for (LogFinding& finding : analysis.findings)
        finding.isFailure = true;
    analysis.remarks = capture.log->notes;
    remarkOnWarnings(*capture.log, analysis);
    std::ranges::move(findSlowTransports(*capture.log), std::back_inserter(analysis.findings));
    return analysis;
}

} // namespace ringfire
