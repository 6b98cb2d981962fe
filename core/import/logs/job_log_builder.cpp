#include "core/import/logs/job_log_builder.h"

#include "core/import/logs/dumped_ranks.h"
#include "core/import/logs/last_failure.h"
#include "core/import/logs/logged_jobs.h"
#include "core/import/logs/logged_runs.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

struct NcclType {
    std::string_view name;
    Bytes size = 0;
};

/// By ncclDataType_t.
constexpr auto kNcclTypes = std::to_array<NcclType>({{"int8", 1},
                                                     {"uint8", 1},
                                                     {"int32", 4},
                                                     {"uint32", 4},
                                                     {"int64", 8},
                                                     {"uint64", 8},
                                                     {"float16", 2},
                                                     {"float32", 4},
                                                     {"float64", 8},
                                                     {"bfloat16", 2},
                                                     {"float8_e4m3fn", 1},
                                                     {"float8_e5m2", 1}});

LoggedCalls callsOfSize(const CallSize& size, std::int64_t calls)
{
    LoggedCalls row{.op = std::string(size.op), .calls = calls};
    if (size.groupSize > 0)
        row.groupSize = size.groupSize;
    if (std::cmp_greater_equal(size.dataType, kNcclTypes.size()))
        return row;
    const NcclType& type = kNcclTypes[size.dataType];
    row.dtype = type.name;
    const bool countsOneChunk = size.op.ends_with("Gather") || size.op.ends_with("Scatter") || size.op.ends_with("All");
    const Bytes chunks = countsOneChunk ? size.groupSize : 1;
    if (Bytes bytes = 0; chunks > 0 && !__builtin_mul_overflow(size.count, type.size * chunks, &bytes))
        row.bytes = bytes;
    return row;
}

/// For when a failure may as well be of any of some other runs.
void forgetHostsThatDiffer(const LoggedRuns& others, JobLog& log)
{
    for (const LoggedRun& run : others.runs) {
        for (const ProcessRecords& process : run.processes) {
            const auto host = log.hosts.find(process.rank.value_or(-1));
            if (host != log.hosts.end() && host->second != process.host)
                log.hosts.erase(host);
        }
    }
}

class JobLogBuilder {
public:
    explicit JobLogBuilder(const std::vector<const LogRecords*>& files)
        : m_files(files)
        , m_found(findRuns(files))
    {
    }

    JobLog build()
    {
        chooseRun();
        takeProcesses();
        addFiles();
        settleLastHang(recordsOfRun(&LogRecords::timeouts), recordsOfRun(&LogRecords::progress), m_log);
        addEnds();
        checkRanks();
        addHosts();
        settleVersions();
        settlePeers();
        addCollectives();
        m_log.processes.assign(m_processes.begin(), m_processes.end());
        settleDumpedRanks(m_files, m_log);
        return std::move(m_log);
    }

private:
    void chooseRun()
    {
        if (m_found.runs.empty())
            return;
        std::optional<std::size_t> lastFailed;
        const auto noteFailures = [&](const auto& records) {
            for (const auto& record : records)
                lastFailed = std::max(lastFailed, m_found.runOf(record.line));
        };
        for (const LogRecords* file : m_files) {
            noteFailures(file->timeouts);
            noteFailures(file->exits);
        }
        for (std::size_t run = 0; run < m_found.runs.size(); ++run) {
            const auto hasLinkFault = [](const ProcessRecords& process) { return process.linkFault.has_value(); };
            if (std::ranges::any_of(m_found.runs[run].processes, hasLinkFault))
                lastFailed = std::max<std::optional<std::size_t>>(lastFailed, run);
        }
        m_run = lastFailed.value_or(m_found.runs.size() - 1);
        if (m_found.runs.size() > 1) {
            m_log.notes.push_back(fmt::format("The logs hold {} runs. This is the last{}, which starts at {}.",
                                              m_found.runs.size(), lastFailed ? " that failed" : "",
                                              m_found.runs[*m_run].start.place()));
        }
    }

    [[nodiscard]] bool isOfRun(const LogLine& line) const
    {
        const std::optional<std::size_t> run = m_found.runOf(line);
        return !run || run == m_run;
    }

    template <typename Record>
    [[nodiscard]] std::vector<Record> recordsOfRun(std::vector<Record> LogRecords::* records) const
    {
        std::vector<Record> kept;
        for (const LogRecords* file : m_files)
            std::ranges::copy_if(file->*records, std::back_inserter(kept),
                                 [this](const Record& record) { return isOfRun(record.line); });
        return kept;
    }

    void takeProcesses()
    {
        if (m_run) {
            m_processes = m_found.runs[*m_run].processes;
            m_log.worldSize = m_found.runs[*m_run].worldSize;
        }
        std::ranges::copy_if(m_found.strays, std::back_inserter(m_processes),
                             [this](const ProcessRecords& stray) { return isOfRun(stray.first); });
    }

    void addFiles()
    {
        std::int64_t unlistedCalls = 0;
        for (const LogRecords* file : m_files) {
            m_log.files.push_back(*file->file);
            m_log.logCount += file->hasMessages() ? 1 : 0;
            if (!isOfRun(file->lineAt(m_run ? m_found.runs[*m_run].start.number : 0)))
                continue;
            m_log.bareVersions.insert(file->bareVersions.begin(), file->bareVersions.end());
            m_log.ranks.insert(file->ranks.begin(), file->ranks.end());
            unlistedCalls += file->unlistedCalls;
        }
        if (unlistedCalls > 0) {
            m_log.notes.push_back(fmt::format("The logs have too many sizes to list. {} calls are left out.",
                                              formatCount(unlistedCalls)));
        }
    }

    void addEnds()
    {
        settleLastEnds(recordsOfRun(&LogRecords::exits), recordsOfRun(&LogRecords::exceptions), m_log);
        m_log.lostHosts = recordsOfRun(&LogRecords::lostHosts);
    }

    /// The largest communicator is only a part of the job if PyTorch or torchrun knows ranks that do not fit it.
    void checkRanks()
    {
        std::map<std::optional<int>, std::string_view> hosts;
        std::set<std::string_view> names;
        for (const ProcessRecords& process : m_processes)
            names.insert(hosts[process.rank] = process.host);
        const auto contradicts = [&](const LoggedExit& exit) {
            const auto host = hosts.find(exit.rank);
            const bool isElsewhere = host != hosts.end() && host->second != exit.host && names.contains(exit.host);
            return exit.rank >= m_log.worldSize || isElsewhere;
        };
        const auto isBeyond = [this](const auto& record) { return std::optional<int>(record.rank) >= m_log.worldSize; };
        if (m_log.worldSize
            && (std::ranges::any_of(m_log.exits, contradicts) || std::ranges::any_of(m_log.timeouts, isBeyond)
                || std::ranges::any_of(m_log.exceptions, isBeyond))) {
            m_log.worldSize.reset();
            for (ProcessRecords& process : m_processes)
                process.rank.reset();
        }
        if (m_run && !m_log.worldSize)
            m_log.notes.emplace_back(
                "No communicator in the logs includes every rank, so the global ranks of NCCL's lines are unknown.");
    }

    /// A timeout in a file that no run starts in may be of any run, and a wrong host would be drained.
    void addHosts()
    {
        for (const ProcessRecords& process : m_processes) {
            if (process.rank) {
                m_log.hosts[*process.rank] = process.host;
                m_log.ranks.insert(*process.rank);
            }
        }
        const bool isRunOfHangKnown = m_log.timeouts.empty() || m_found.runOf(m_log.timeouts[0].line);
        if (!isRunOfHangKnown)
            forgetHostsThatDiffer(m_found, m_log);
        for (const LoggedExit& exit : m_log.exits) {
            if (exit.rank && !exit.host.empty())
                m_log.hosts.try_emplace(*exit.rank, exit.host);
        }
    }

    /// The warning of a mismatch is printed as the first communicator is made, so its ranks are global.
    void settleVersions()
    {
        std::map<int, const ProcessRecords*> witnesses;
        for (const ProcessRecords& process : m_processes) {
            for (const auto& [rank, version] : process.peerVersions) {
                if (process.communicators.size() <= 1)
                    witnesses.try_emplace(rank, &process);
            }
        }
        for (const auto& [rank, witness] : witnesses)
            m_log.warnedVersions[rank] = {witness->peerVersions.at(rank), witness->versionLine};
    }

    void settlePeers()
    {
        std::map<std::string, std::set<std::string>> hostsByAddress;
        std::set<std::pair<std::string, std::string>> sharedMemoryEnds; // a host, and one of its GPUs
        for (const ProcessRecords& process : m_processes) {
            for (const std::string& address : process.addresses)
                hostsByAddress[address].insert(process.host);
            for (const std::string& gpu : process.sharedMemoryPeers)
                sharedMemoryEnds.emplace(process.host, gpu);
        }
        for (ProcessRecords& process : m_processes) {
            for (const std::string& gpu : {process.busId, process.hostDevice})
                process.isSharedMemoryPeer |= !gpu.empty() && sharedMemoryEnds.contains({process.host, gpu});
            const auto peer =
                process.linkFault ? hostsByAddress.find(process.linkFault->peerAddress) : hostsByAddress.end();
            if (peer != hostsByAddress.end() && !peer->first.empty() && peer->second.size() == 1)
                process.linkFault->peerHost = *peer->second.begin();
        }
    }

    void addCollectives()
    {
        absl::flat_hash_map<CallSize, CallTally> sums;
        for (const ProcessRecords& process : m_processes) {
            for (const auto& [size, tally] : process.calls) {
                CallTally& sum = sums.try_emplace(size, CallTally{0, tally.firstLine}).first->second;
                sum.calls += tally.calls;
                sum.firstLine = std::min(sum.firstLine, tally.firstLine);
            }
        }
        std::vector<std::pair<CallSize, CallTally>> sizes(sums.begin(), sums.end());
        std::ranges::sort(sizes, {}, [](const auto& entry) {
            const auto& [size, tally] = entry;
            return std::tuple(tally.firstLine, size.op, size.count, size.groupSize, size.dataType);
        });
        m_log.collectives.reserve(sizes.size());
        for (const auto& [size, tally] : sizes)
            m_log.collectives.push_back(callsOfSize(size, tally.calls));
    }

    const std::vector<const LogRecords*>& m_files;
    LoggedRuns m_found;
    std::optional<std::size_t> m_run;
    std::vector<ProcessRecords> m_processes; ///< of that run
    JobLog m_log;
};

} // namespace

JobLog joinLogs(const std::vector<const LogRecords*>& files, std::optional<Nanos> recordedAt)
{
    const ChosenLogs chosen = chooseJob(files, recordedAt);
    JobLog log = JobLogBuilder(chosen.files).build();
    log.isOfAnotherTime = chosen.isOfAnotherTime;
    const std::size_t knownHosts = log.hosts.size();
    for (const std::vector<const LogRecords*>& rival : chosen.rivals)
        forgetHostsThatDiffer(findRuns(rival), log);
    if (!chosen.note.empty())
        log.notes.insert(log.notes.begin(), chosen.note);
    if (log.hosts.size() < knownHosts)
        log.notes.emplace_back("The capture could come from any of those jobs, so the hosts of its ranks are unknown.");
    return log;
}

} // namespace ringfire
