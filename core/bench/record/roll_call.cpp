#include "core/bench/record/roll_call.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/bench/record/ending.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire::bench {

RollCall::RollCall(Run& run)
    : m_run(run)
{
    for (int rank = 0; rank < run.ranks(); ++rank)
        run.devices.push_back({rank});
}

void RollCall::add(int rank, Hello hello)
{
    RunDevice& device = m_run.devices[static_cast<std::size_t>(rank)] = hello.run.devices[0];
    device.rank = rank;
    if (!hello.host.slurmName.empty())
        device.host = hello.host.slurmName;
    if (rank == 0) {
        m_run.settings = hello.run.settings;
        m_run.versions = hello.run.versions;
    }
    for (const std::string& text : hello.run.notes)
        note(text);
    m_hellos[rank] = std::move(hello);
}

void RollCall::addDescription(int rank, const Run& description)
{
    if (description.devices.empty() || !has(rank))
        throw Error("it describes no device");
    RunDevice& device = m_run.devices[static_cast<std::size_t>(rank)];
    device.name = description.devices[0].name;
    device.link = description.devices[0].link;
    device.timerStep = description.devices[0].timerStep;
    m_hellos[rank].run.versions.insert(description.versions.begin(), description.versions.end());
    m_described.insert(rank);
    if (rank == *m_described.begin()) {
        for (const auto& [name, version] : description.versions)
            m_run.versions[name] = version;
    }
    for (const std::string& text : description.notes)
        note(text);
}

bool RollCall::areAllFit() const
{
    return std::ranges::all_of(m_hellos, [](const auto& entry) { return entry.second.run.ending.empty(); });
}

void RollCall::note(const std::string& text)
{
    if (std::ranges::count(m_run.notes, text) == 0)
        m_run.notes.push_back(text);
}

std::vector<int> RollCall::nameHosts()
{
    // mpiexec can hand the variables of its own node to every rank.
    std::map<std::string, std::string> machineOfNode;
    const bool trustsSlurm = std::ranges::all_of(m_hellos, [&](const auto& entry) {
        const HostFacts& host = entry.second.host;
        return host.slurmName.empty()
            || machineOfNode.try_emplace(host.slurmName, host.machine).first->second == host.machine;
    });
    std::map<std::pair<std::string, std::string>, int> numbers;
    std::map<std::string, int> uses;
    std::vector<std::string> names;
    std::vector<int> hosts;
    for (const auto& [rank, hello] : m_hellos) {
        const std::string& name = trustsSlurm && !hello.host.slurmName.empty() ? hello.host.slurmName : hello.host.name;
        const auto [known, isNew] = numbers.try_emplace({name, hello.host.machine}, static_cast<int>(names.size()));
        // Containers on different machines can have one name.
        if (const int use = isNew ? ++uses[name] : 0; use > 0)
            names.push_back(use == 1 ? name : fmt::format("{}#{}", name, use));
        hosts.push_back(known->second);
        m_run.devices[static_cast<std::size_t>(rank)].host = names[static_cast<std::size_t>(known->second)];
    }
    return hosts;
}

RollCall::Values RollCall::differencesIn(Values Run::* part) const
{
    // Versions are whole only once a rank's backend is up.
    std::vector<int> ranks(m_described.begin(), m_described.end());
    for (int rank = 0; m_described.empty() && rank < m_run.ranks(); ++rank)
        ranks.push_back(rank);
    std::set<std::string> names;
    for (const int rank : ranks) {
        for (const auto& entry : m_hellos.at(rank).run.*part)
            names.insert(entry.first);
    }
    Values differences;
    for (const std::string& name : names) {
        const auto valueOn = [&](int rank) {
            const Values& values = m_hellos.at(rank).run.*part;
            return values.contains(name) ? '"' + printable(values.at(name)) + '"' : "not set";
        };
        const auto nameOf = [&](int rank) { return nameOfRank(rank, m_run.devices[static_cast<std::size_t>(rank)]); };
        const auto differs = [&, first = valueOn(ranks[0])](int rank) { return valueOn(rank) != first; };
        const auto other = std::ranges::find_if(ranks, differs);
        if (other == ranks.end())
            continue;
        const auto count = std::ranges::count_if(ranks, differs);
        differences[name] = fmt::format("{} is {} on {}, but {} on {}{}", printable(name), valueOn(ranks[0]),
                                        nameOf(ranks[0]), valueOn(*other), nameOf(*other),
                                        count > 1 ? fmt::format(", and differs on {} ranks in all", count) : "");
    }
    return differences;
}

Start RollCall::settle()
{
    Start start{nameHosts()};
    for (const auto& [rank, hello] : m_hellos) {
        // Gloo aborts, and NCCL hangs, if ranks differ in a count.
        if (hello.planDigest != m_hellos[0].planDigest)
            throw Error(fmt::format(
                "{} failed: its options, device or version of ringfire-bench differ from those of {}",
                nameOfRank(rank, m_run.devices[static_cast<std::size_t>(rank)]), nameOfRank(0, m_run.devices[0])));
        start.isLoopback = start.isLoopback && hello.host.network == m_hellos[0].host.network;
        if (hello.largest > 0 && (start.largest == 0 || hello.largest < start.largest))
            start.largest = hello.largest;
    }
    if (const Values versions = differencesIn(&Run::versions); versions.contains("nccl"))
        throw Error("the ranks need one version of NCCL: " + versions.at("nccl"));
    for (const auto& [name, difference] : differencesIn(&Run::settings)) {
        if (m_run.plan.device == DeviceKind::Cuda && (name == "NCCL_ALGO" || name == "NCCL_PROTO"))
            throw Error(difference + ". NCCL would hang. Open MPI passes a variable to other hosts only with -x");
        // Launchers give each rank its own.
        if (name != "CUDA_VISIBLE_DEVICES")
            note(difference + '.');
    }
    return start;
}

void RollCall::noteVersions()
{
    for (const auto& entry : differencesIn(&Run::versions))
        note("The version of " + entry.second + '.');
}

} // namespace ringfire::bench
