#include "core/import/logs/logged_runs.h"

#include "core/base/text.h"

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace ringfire {
namespace {

/// "slurm-12.out" and "slurm-12.err" are of one job.
std::string stemOfLog(const std::string& file)
{
    return std::filesystem::path(file).replace_extension().string();
}

void addChannels(LoggedChannels& into, const LoggedChannels& more, bool isCopy)
{
    if (into.count == 0)
        into.first = more.first;
    into.count = isCopy ? std::max(into.count, more.count) : into.count + more.count;
}

/// With `isCopy`, both have the same lines, as when torchrun writes them to a file and to the console.
void absorbProcess(ProcessRecords& into, const ProcessRecords& more, bool isCopy)
{
    if (into.version.empty() && (!more.version.empty() || !into.versionLine.file))
        into.versionLine = more.versionLine;
    for (const auto field : std::initializer_list<std::string ProcessRecords::*>{
             &ProcessRecords::version, &ProcessRecords::network, &ProcessRecords::busId, &ProcessRecords::hostDevice}) {
        if ((into.*field).empty())
            into.*field = more.*field;
    }
    for (const auto transport : {&LoggedProcess::socket, &LoggedProcess::sharedMemory, &LoggedProcess::withGpuDirect,
                                 &LoggedProcess::withoutGpuDirect, &LoggedProcess::peerToPeer})
        addChannels(into.*transport, more.*transport, isCopy);
    for (const auto flag : {&LoggedProcess::foundNoAdapter, &LoggedProcess::receivesWithoutGpuDirect,
                            &LoggedProcess::hasTcpProvider, &LoggedProcess::hasNetworkWarning})
        into.*flag |= more.*flag;
    if (!into.firstWarning)
        into.firstWarning = more.firstWarning;
    if (!into.linkFault)
        into.linkFault = more.linkFault;
    into.settings.insert(more.settings.begin(), more.settings.end());
    into.addresses.insert(more.addresses.begin(), more.addresses.end());
    into.communicators.insert(more.communicators.begin(), more.communicators.end());
    into.sharedMemoryPeers.insert(more.sharedMemoryPeers.begin(), more.sharedMemoryPeers.end());
    into.peerVersions.insert(more.peerVersions.begin(), more.peerVersions.end());
    for (const auto& [size, tally] : more.calls) {
        if (const auto [own, isNew] = into.calls.try_emplace(size, tally); !isNew)
            own->second.calls = isCopy ? std::max(own->second.calls, tally.calls) : own->second.calls + tally.calls;
    }
}

bool shareCommunicator(const ProcessRecords& a, const ProcessRecords& b)
{
    return std::ranges::any_of(a.communicators, [&](const auto& entry) {
        const auto same = b.communicators.find(entry.first);
        return same != b.communicators.end() && same->second.id == entry.second.id;
    });
}

/// A record for each GPU of each process, whichever files it wrote to.
class ProcessJoiner {
public:
    explicit ProcessJoiner(const std::vector<const LogRecords*>& files)
    {
        for (const LogRecords* file : files) {
            for (const ProcessRecords& process : file->processes)
                m_pidsByHost[process.host].insert(process.pid);
        }
        for (const bool hasCommunicators : {true, false}) {
            for (const LogRecords* file : files) {
                for (const ProcessRecords& process : file->processes) {
                    if (process.communicators.empty() != hasCommunicators)
                        hasCommunicators ? addMember(process) : addFragment(process);
                }
            }
        }
    }

    std::vector<ProcessRecords> take() { return std::move(m_joined); }

private:
    /// Other output may have stuck to the front of a host's name. Then its end is a host with the same process, or
    /// any host after what can only be a figure.
    [[nodiscard]] std::string trueHostOf(const ProcessRecords& process) const
    {
        const std::string_view written = process.host;
        for (std::size_t stuck = written.size() - 1; stuck > 0; --stuck) {
            const auto host = m_pidsByHost.find(written.substr(stuck));
            if (host == m_pidsByHost.end() || isDigit(written[stuck]))
                continue;
            const bool followsFigure = written.find_first_not_of("0123456789.-") == stuck;
            if (followsFigure || host->second.contains(process.pid))
                return host->first;
        }
        return process.host;
    }

    std::vector<std::size_t>& namesakesOf(const ProcessRecords& process)
    {
        return m_namesakes[{trueHostOf(process), process.pid}];
    }

    void addNew(const ProcessRecords& process)
    {
        namesakesOf(process).push_back(m_joined.size());
        m_joined.push_back(process);
        m_joined.back().host = trueHostOf(process);
    }

    /// Containers give the processes of every run the same pids.
    void addMember(const ProcessRecords& process)
    {
        for (const std::size_t index : namesakesOf(process)) {
            if (m_joined[index].device == process.device && shareCommunicator(m_joined[index], process))
                return absorbProcess(m_joined[index], process, true);
        }
        addNew(process);
    }

    /// Lines of a thread that has chosen no GPU, or of another file.
    void addFragment(const ProcessRecords& process)
    {
        const std::vector<std::size_t>& namesakes = namesakesOf(process);
        if (namesakes.empty())
            return addNew(process);
        const auto fit = [&](std::size_t index) {
            const ProcessRecords& known = m_joined[index];
            return std::tuple(known.first.file == process.first.file, known.device == process.device, index);
        };
        ProcessRecords& nearest = m_joined[std::ranges::max(namesakes, {}, fit)];
        absorbProcess(nearest, process, false);
    }

    std::vector<ProcessRecords> m_joined;
    std::map<std::string, std::set<std::int64_t>, std::less<>> m_pidsByHost; ///< as they are written
    std::map<std::pair<std::string, std::int64_t>, std::vector<std::size_t>> m_namesakes; ///< by host and pid
};

/// The earliest, of several that are as large.
const LoggedCommunicator& largestCommunicatorOf(const ProcessRecords& process)
{
    const auto order = [](const auto& entry) {
        return std::tuple(entry.second.isSplit, -entry.second.size, entry.second.line);
    };
    return std::ranges::min_element(process.communicators, {}, order)->second;
}

/// For each process, the first of those that communicators tie it to.
std::vector<std::size_t> firstMembersOfRuns(const std::vector<ProcessRecords>& members)
{
    std::vector<std::size_t> leaders(members.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&](std::size_t member) {
        for (; leaders[member] != member; member = leaders[member])
            leaders[member] = leaders[leaders[member]];
        return member;
    };
    std::map<std::string, std::size_t> firstById;
    const auto tie = [&](const std::string& id, std::size_t member) {
        const std::size_t first = leaderOf(firstById.try_emplace(id, member).first->second);
        const std::size_t second = leaderOf(member);
        leaders[std::max(first, second)] = std::min(first, second);
    };
    std::map<std::pair<int, int>, std::size_t> claims; // by size and rank
    for (std::size_t member = 0; member < members.size(); ++member) {
        for (const auto& [address, communicator] : members[member].communicators) {
            if (!communicator.id.empty() && !communicator.isSplit)
                tie(communicator.id, member);
        }
        // Without ids, the second process to claim a rank is of the second run.
        if (const LoggedCommunicator& largest = largestCommunicatorOf(members[member]); largest.id.empty())
            tie(std::to_string(largest.size) + ' ' + std::to_string(claims[{largest.size, largest.rank}]++), member);
    }
    for (std::size_t member = 0; member < members.size(); ++member)
        leaders[member] = leaderOf(member);
    return leaders;
}

/// Ranks in the largest communicator are global, unless several that large stand side by side.
void numberRanksOfRun(LoggedRun& run)
{
    int largestSize = 0;
    for (const ProcessRecords& process : run.processes)
        largestSize = std::max(largestSize, largestCommunicatorOf(process).size);
    std::set<int> taken;
    for (const ProcessRecords& process : run.processes) {
        const LoggedCommunicator& largest = largestCommunicatorOf(process);
        if (largest.size < largestSize || !taken.insert(largest.rank).second)
            return;
    }
    run.worldSize = largestSize;
    for (ProcessRecords& process : run.processes)
        process.rank = largestCommunicatorOf(process).rank;
    std::ranges::sort(run.processes, {}, &ProcessRecords::rank);
}

/// Groups that no communicator ties together are still one job if they have other GPUs, and nothing failed before the
/// later one started. So gives each process the first of its job in place of the first of its group.
void joinGroupsSideBySide(const std::vector<const LogRecords*>& files, const std::vector<ProcessRecords>& members,
                          std::vector<std::size_t>& leaders)
{
    std::map<const std::string*, std::set<std::uint64_t>> failures; // lines, by file
    for (const LogRecords* file : files) {
        const auto note = [&](const auto& records) {
            for (const auto& record : records)
                failures[file->file.get()].insert(record.line.number);
        };
        note(file->timeouts);
        note(file->exits);
        note(file->exceptions);
        note(file->lostHosts);
    }
    const auto failsBetween = [&](const LogLine& earlier, const LogLine& later) {
        const std::set<std::uint64_t>& lines = failures[earlier.file.get()];
        const auto failure = lines.upper_bound(earlier.number);
        return failure != lines.end() && (later.file != earlier.file || *failure < later.number);
    };
    std::map<std::size_t, std::vector<std::size_t>> groups;
    for (std::size_t member = 0; member < members.size(); ++member)
        groups[leaders[member]].push_back(member);
    const auto gpuOf = [&](std::size_t member) { return members[member].host + ' ' + members[member].busId; };
    std::size_t job = 0;
    std::set<std::string> gpus; // of that job
    for (const auto& [leader, group] : groups) {
        const bool takesUsedGpu =
            std::ranges::any_of(group, [&](std::size_t member) { return gpus.contains(gpuOf(member)); });
        if (takesUsedGpu || failsBetween(members[job].first, members[leader].first)) {
            job = leader;
            gpus.clear();
        }
        for (const std::size_t member : group) {
            leaders[member] = job;
            gpus.insert(gpuOf(member));
        }
    }
}

} // namespace

std::optional<std::size_t> LoggedRuns::runOf(const LogLine& line) const
{
    if (runs.size() == 1)
        return 0;
    const auto namesakes = starts.find(stemOfLog(*line.file));
    if (namesakes == starts.end())
        return std::nullopt;
    if (const auto own = namesakes->second.find(*line.file); own != namesakes->second.end()) {
        const auto after = own->second.upper_bound(line.number);
        return after == own->second.begin() ? after->second : std::prev(after)->second;
    }
    const auto& inNamesake = namesakes->second.begin()->second;
    return inNamesake.size() == 1 ? std::optional(inNamesake.begin()->second) : std::nullopt;
}

LoggedRuns findRuns(const std::vector<const LogRecords*>& files)
{
    LoggedRuns found;
    std::vector<ProcessRecords> members;
    for (ProcessRecords& process : ProcessJoiner(files).take())
        (process.communicators.empty() ? found.strays : members).push_back(std::move(process));
    std::vector<std::size_t> leaders = firstMembersOfRuns(members);
    joinGroupsSideBySide(files, members, leaders);
    std::map<std::size_t, std::size_t> runOfLeader;
    std::set<std::pair<const std::string*, std::size_t>> started; // a file and a run
    for (std::size_t member = 0; member < members.size(); ++member) {
        const LogLine first = members[member].first;
        const std::size_t run = runOfLeader.try_emplace(leaders[member], found.runs.size()).first->second;
        if (run == found.runs.size())
            found.runs.push_back({.start = first});
        if (started.emplace(first.file.get(), run).second)
            found.starts[stemOfLog(*first.file)][*first.file][first.number] = run;
        found.runs[run].processes.push_back(std::move(members[member]));
    }
    std::ranges::for_each(found.runs, numberRanksOfRun);
    return found;
}

} // namespace ringfire
