#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/collectives/majority.h"
#include "core/analysis/logs/log_findings.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

/// "ALLREDUCE #42 of group 0 (default_pg)".
std::string describeTimeout(const LoggedTimeout& timeout)
{
    const std::string group = ProcessGroup{timeout.group, timeout.groupDescription}.label();
    return timeout.describeCall() + (group.empty() ? "" : " of group " + group);
}

/// These have numbers of their own on each rank.
bool isSendOrReceive(const LoggedTimeout& timeout)
{
    return timeout.op.starts_with("SEND") || timeout.op.starts_with("RECV") || timeout.op == "COALESCED";
}

/// What must be the same on every rank of a call.
std::string signatureOf(const LoggedTimeout& timeout)
{
    const bool hasOneSize = timeout.op == "ALLREDUCE" || timeout.op == "BROADCAST";
    return hasOneSize && timeout.elementsIn
        ? fmt::format("{} of {} elements", timeout.op, formatCount(*timeout.elementsIn))
        : timeout.op;
}

class HangReader {
public:
    HangReader(const JobLog& log, const RankHosts& hosts, const std::vector<int>& firstToFail)
        : m_log(log)
        , m_hosts(hosts)
        , m_firstToFail(firstToFail)
    {
        for (const LoggedTimeout& timeout : log.timeouts) {
            if (timeout.rank)
                m_failed.insert(*timeout.rank);
            if (timeout.group.empty() || !timeout.sequence || isSendOrReceive(timeout))
                continue;
            const LoggedTimeout*& oldest = m_oldestByGroup.try_emplace(timeout.group, &timeout).first->second;
            if (timeout.sequence < oldest->sequence)
                oldest = &timeout;
        }
        for (const LoggedProgress& progress : log.progress) {
            if (progress.rank && progress.failedAt)
                m_failed.insert(*progress.rank);
        }
    }

    [[nodiscard]] LogFinding finding() const
    {
        std::optional<LogFinding> found = ranksBehind();
        if (!found)
            found = ranksInOtherCall();
        if (!found)
            found = silentRanks();
        if (!found)
            found = hangWithoutSuspect();
        found->hosts = m_hosts.of(found->ranks);
        if (const std::optional<LastWords> words = lastWordsOf(m_log, found->ranks)) {
            found->finding.detail += ' ' + words->sentence;
            found->line = words->line;
        }
        found->finding.detail += sentenceOnLauncher(found->ranks);
        return *found;
    }

private:
    /// They have not enqueued a call that timed out, and wait in no call of their own.
    [[nodiscard]] std::optional<LogFinding> ranksBehind() const
    {
        std::map<std::pair<int, std::string>, const LoggedProgress*> furthest;
        for (const LoggedProgress& progress : m_log.progress) {
            if (!progress.rank || m_failed.contains(*progress.rank))
                continue;
            const LoggedProgress*& known =
                furthest.try_emplace({*progress.rank, progress.group}, &progress).first->second;
            if (progress.lastEnqueued > known->lastEnqueued)
                known = &progress;
        }
        std::set<int> ranks;
        const LoggedProgress* first = nullptr;
        for (const auto& [key, progress] : furthest) {
            const auto missed = m_oldestByGroup.find(progress->group);
            if (missed == m_oldestByGroup.end() || progress->lastEnqueued >= missed->second->sequence)
                continue;
            ranks.insert(*progress->rank);
            first = first ? first : progress;
        }
        if (!first)
            return std::nullopt;
        const LoggedTimeout& missed = *m_oldestByGroup.at(first->group);
        LogFinding found = suspicion({ranks.begin(), ranks.end()}, "never joined", missed);
        found.finding.detail += first->lastEnqueued > 0
            ? fmt::format(" Rank {} had only reached #{} in that group, and reported no timeout.", *first->rank,
                          first->lastEnqueued)
            : fmt::format(" Rank {} had made no call in that group, and reported no timeout.", *first->rank);
        found.line = first->line;
        return found;
    }

    /// The fewer ranks that made another operation under the same number.
    [[nodiscard]] std::optional<LogFinding> ranksInOtherCall() const
    {
        std::map<std::string, std::map<std::string, std::vector<const LoggedTimeout*>>> byGroupAndOp;
        for (const LoggedTimeout& timeout : m_log.timeouts) {
            const auto oldest = m_oldestByGroup.find(timeout.group);
            if (timeout.rank && !isSendOrReceive(timeout) && oldest != m_oldestByGroup.end()
                && oldest->second->sequence == timeout.sequence)
                byGroupAndOp[timeout.group][signatureOf(timeout)].push_back(&timeout);
        }
        const auto mixed =
            std::ranges::find_if(byGroupAndOp, [](const auto& group) { return group.second.size() > 1; });
        if (mixed == byGroupAndOp.end())
            return std::nullopt;
        const auto* majority = majorityOf(mixed->second, [](const auto& entry) { return entry.second.size(); });
        const LoggedTimeout& first = *m_oldestByGroup.at(mixed->first);
        LogFinding found = logFinding(
            "hang", fmt::format("The ranks made different calls as #{} of group {}.", *first.sequence, first.group),
            {});
        std::vector<std::string> sentences;
        for (const auto& [op, timeouts] : mixed->second) {
            std::vector<int> ranks(timeouts.size());
            std::ranges::transform(timeouts, ranks.begin(),
                                   [](const LoggedTimeout* timeout) { return *timeout->rank; });
            sentences.push_back(fmt::format("{} timed out in {}.", withCapital(m_hosts.describe(ranks)), op));
            if (!majority || op != majority->first) {
                found.ranks.insert(found.ranks.end(), ranks.begin(), ranks.end());
                found.line = timeouts[0]->line;
            }
        }
        std::ranges::sort(found.ranks);
        found.finding.detail = join(sentences, " ") + (first.time ? " That was at " + first.time->text() + '.' : "");
        found.remedy = "Every rank of a group must make the same calls in the same order. Look for a branch that only "
                       "some ranks take.";
        return found;
    }

    /// A hang spreads until every rank that still runs times out. Where most are silent, their logs are more likely
    /// missing, or they were ended first.
    [[nodiscard]] std::optional<LogFinding> silentRanks() const
    {
        if (m_failed.empty())
            return std::nullopt;
        const auto inDefaultGroup = m_oldestByGroup.find("0");
        const LoggedTimeout& missed =
            inDefaultGroup == m_oldestByGroup.end() ? m_log.timeouts[0] : *inDefaultGroup->second;
        std::set<int> silent = m_log.ranks;
        // A host with several ranks starts at an even one, so the rank before an odd one wrote to the same log.
        const int lowest = *m_failed.begin() - (m_failed.size() > 1 ? *m_failed.begin() % 2 : 0);
        for (int rank = lowest; rank < *m_failed.rbegin(); ++rank)
            silent.insert(rank);
        std::erase_if(silent, [this](int rank) { return m_failed.contains(rank); });
        for (const LoggedProgress& progress : m_log.progress)
            silent.erase(progress.rank.value_or(-1));
        const auto heard = static_cast<std::size_t>(
            std::ranges::count_if(m_log.ranks, [&](int rank) { return !silent.contains(rank); }));
        // Two ranks may be all of another group, and those between them no part of it.
        const bool mayBeWholeGroup = missed.group != "0" && m_failed.size() <= 2;
        if (silent.empty() || mayBeWholeGroup || silent.size() > std::max(heard, m_failed.size()))
            return std::nullopt;
        LogFinding found = suspicion(
            {silent.begin(), silent.end()},
            missed.group == "0" ? "may never have joined" : "stayed silent while others timed out in", missed);
        found.finding.detail +=
            fmt::format(" The logs have no line from the watchdog of {}.", describeRanks(found.ranks));
        found.line = missed.line;
        return found;
    }

    [[nodiscard]] LogFinding hangWithoutSuspect() const
    {
        const LoggedTimeout& first = m_log.timeouts[0];
        LogFinding found = logFinding("hang", fmt::format("The job hung in {}.", describeTimeout(first)),
                                      sentenceOnTimeout(first) + " The logs do not show which rank held it up.");
        if (!m_firstToFail.empty() && m_firstToFail.size() < m_failed.size())
            found.finding.detail +=
                fmt::format(" The first to fail, often only a victim: {}.", m_hosts.describe(m_firstToFail));
        found.line = first.line;
        found.remedy =
            "Open the logs of all hosts together. To have the cause named, run with TORCH_FR_BUFFER_SIZE=2000 "
            "and TORCH_NCCL_DUMP_ON_TIMEOUT=1, and add the dumps.";
        return found;
    }

    [[nodiscard]] LogFinding suspicion(std::vector<int> ranks, std::string_view verb, const LoggedTimeout& missed) const
    {
        LogFinding found =
            logFinding("never-joined", fmt::format("{} {} {}.", m_hosts.describe(ranks), verb, describeTimeout(missed)),
                       sentenceOnTimeout(missed));
        found.ranks = std::move(ranks);
        found.remedy =
            "Look outside the collectives there: a skipped call, an exception, slow loading, or a dead host. "
            "While a job hangs, py-spy dump on each rank shows the line.";
        return found;
    }

    [[nodiscard]] std::string sentenceOnTimeout(const LoggedTimeout& first) const
    {
        std::vector<int> waiting;
        for (const LoggedTimeout& timeout : m_log.timeouts) {
            if (timeout.rank && timeout.group == first.group && timeout.sequence == first.sequence
                && timeout.op == first.op)
                waiting.push_back(*timeout.rank);
        }
        std::string sentence = "It timed out";
        if (!waiting.empty())
            sentence += " on " + describeRanks(waiting);
        if (first.time)
            sentence += " at " + first.time->text();
        if (first.waitedMilliseconds >= 1000)
            sentence += fmt::format(", after {} s", formatCount(*first.waitedMilliseconds / 1000));
        return sentence + '.';
    }

    [[nodiscard]] std::string sentenceOnLauncher(const std::vector<int>& suspects) const
    {
        if (m_log.exits.empty() || !m_log.exits[0].isRootCause)
            return {};
        const int blamed = *m_log.exits[0].rank;
        if (!m_failed.contains(blamed) || std::ranges::binary_search(suspects, blamed))
            return {};
        return fmt::format(" torchrun calls rank {} the root cause, but only because it ended first.", blamed);
    }

    const JobLog& m_log;
    const RankHosts& m_hosts;
    const std::vector<int>& m_firstToFail;
    std::set<int> m_failed; ///< in a call of any group
    std::map<std::string, const LoggedTimeout*> m_oldestByGroup; ///< of the collectives that timed out
};

} // namespace

std::optional<LogFinding> findLoggedHang(const JobLog& log, const RankHosts& hosts, const std::vector<int>& firstToFail)
{
    return log.timeouts.empty() ? std::nullopt : std::optional(HangReader(log, hosts, firstToFail).finding());
}

} // namespace ringfire
