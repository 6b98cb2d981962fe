#include "core/import/logs/dumped_ranks.h"

#include "core/base/text.h"
#include "core/import/logs/log_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

void putMainThreadFirst(DumpedProcess& process)
{
    const auto isMain = [&](const DumpedThread& thread) {
        return thread.name == "MainThread" || (thread.id && thread.id == process.pid);
    };
    std::ranges::stable_partition(process.threads, isMain);
}

/// A launcher, a worker of a loader or of the compiler, or a tracker. A worker that was forked has a rank's frames too.
bool servesRanks(const DumpedProcess& process)
{
    const auto isOfHelper = [](const DumpedFrame& frame) {
        return frame.name == "_worker_loop" || frame.name.ends_with("_invoke_run")
            || contains(frame.file, "compile_worker/") || frame.file.ends_with("resource_tracker.py")
            || (frame.name.ends_with("join") && frame.file.ends_with("multiprocessing/spawn.py"));
    };
    return std::ranges::any_of(process.threads[0].frames, isOfHelper);
}

/// Finds a process among those that printed their pids.
class RanksByPid {
public:
    explicit RanksByPid(const JobLog& log)
    {
        for (const LoggedProcess& process : log.processes)
            add(process.host, process.pid, process.rank);
        for (const LoggedExit& exit : log.exits)
            add(exit.host, exit.pid, exit.rank);
    }

    /// The host may be a label or a part of the file's name. Nothing unless one rank fits.
    [[nodiscard]] std::optional<int> rankOf(const DumpedProcess& process) const
    {
        const auto namesakes = m_ranks.find(process.pid.value_or(-1));
        if (namesakes == m_ranks.end())
            return std::nullopt;
        std::vector<int> fitting;
        for (const auto& [rank, host] : namesakes->second) {
            const bool isAlone = namesakes->second.size() == 1;
            if (process.host.empty() ? isAlone || contains(process.file, host) : process.host == host)
                fitting.push_back(rank);
        }
        return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
    }

private:
    void add(const std::string& host, std::optional<std::int64_t> pid, std::optional<int> rank)
    {
        if (pid && rank)
            m_ranks[*pid][*rank] = host;
    }

    std::map<std::int64_t, std::map<int, std::string>> m_ranks;
};

struct RankCandidate {
    DumpedProcess process;
    std::optional<int> rankInName;
    std::optional<int> bareNumber; ///< srun's label, or the number that is a file's name
};

/// The last dump of each process that a file has.
std::vector<DumpRecord> ranksDumpedIn(const LogRecords& file, std::size_t& helpers)
{
    std::vector<DumpRecord> ranks;
    std::map<std::pair<std::string, std::int64_t>, std::size_t> places;
    for (DumpRecord dump : file.dumps) {
        putMainThreadFirst(dump);
        if (servesRanks(dump)) {
            ++helpers;
            continue;
        }
        const std::size_t place =
            dump.pid ? places.try_emplace({dump.label, *dump.pid}, ranks.size()).first->second : ranks.size();
        ranks.resize(std::max(ranks.size(), place + 1));
        ranks[place] = std::move(dump);
    }
    return ranks;
}

/// Names that give two processes one rank count within a host.
void adoptRanksInNames(std::vector<RankCandidate>& candidates)
{
    std::map<int, std::optional<std::int64_t>> pids;
    for (const RankCandidate& candidate : candidates) {
        const std::optional<std::int64_t> pid = candidate.process.pid;
        if (candidate.rankInName && pids.try_emplace(*candidate.rankInName, pid).first->second != pid)
            return;
    }
    for (RankCandidate& candidate : candidates) {
        if (candidate.rankInName && !candidate.process.rank)
            candidate.process.rank = candidate.rankInName;
    }
}

/// Such numbers are ranks only if they run from 0, once each.
void adoptBareNumbers(std::vector<RankCandidate>& candidates)
{
    std::set<int> numbers;
    for (const RankCandidate& candidate : candidates) {
        if (candidate.process.rank || !candidate.bareNumber || !numbers.insert(*candidate.bareNumber).second)
            return;
    }
    if (numbers.empty() || std::cmp_not_equal(*numbers.rbegin() + 1, numbers.size()))
        return;
    for (RankCandidate& candidate : candidates)
        candidate.process.rank = candidate.bareNumber;
}

} // namespace

void settleDumpedRanks(const std::vector<const LogRecords*>& files, JobLog& out)
{
    const RanksByPid ranksByPid(out);
    std::vector<RankCandidate> candidates;
    std::size_t helpers = 0;
    for (const LogRecords* file : files) {
        std::vector<DumpRecord> dumps = ranksDumpedIn(*file, helpers);
        const bool isAlone = dumps.size() == 1;
        for (DumpRecord& dump : dumps) {
            const bool isLabelledByTask = parseInteger<int>(dump.label).has_value();
            if (!isLabelledByTask)
                dump.host = shortHostName(dump.label);
            dump.rank = ranksByPid.rankOf(dump);
            const std::optional<int> numberOfFile = isAlone ? file->numberInName : std::nullopt;
            candidates.push_back({dump, isAlone ? file->rankInName : std::nullopt,
                                  isLabelledByTask ? leadingRank(dump.label) : numberOfFile});
        }
    }
    adoptRanksInNames(candidates);
    adoptBareNumbers(candidates);

    std::map<int, DumpedProcess> numbered; // a later file of a rank is the newer
    std::vector<DumpedProcess> unnumbered;
    for (RankCandidate& candidate : candidates) {
        DumpedProcess& process = candidate.process;
        if (!process.rank) {
            unnumbered.push_back(std::move(process));
            continue;
        }
        if (!process.host.empty())
            out.hosts.try_emplace(*process.rank, process.host);
        if (const auto host = out.hosts.find(*process.rank); host != out.hosts.end())
            process.host = host->second;
        numbered[*process.rank] = std::move(process);
    }
    for (auto& [rank, process] : numbered)
        out.dumpedProcesses.push_back(std::move(process));
    std::ranges::move(unnumbered, std::back_inserter(out.dumpedProcesses));
    if (helpers > 0)
        out.notes.push_back(
            fmt::format("The stacks leave out {} of launchers and workers.", formatCount(helpers, "dump")));
}

} // namespace ringfire
