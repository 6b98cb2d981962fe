// Channels that take a slower way than the hardware may offer.

#include "core/analysis/logs/log_findings.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

using Processes = std::vector<const LoggedProcess*>;

Processes processesWhere(const JobLog& log, const std::function<bool(const LoggedProcess&)>& holds)
{
    Processes found;
    for (const LoggedProcess& process : log.processes) {
        if (holds(process))
            found.push_back(&process);
    }
    return found;
}

/// " The environment sets NCCL_IB_DISABLE=1.", for the variables that start in one of some ways. Empty if it sets none.
std::string sentenceOnSettings(const Processes& processes, std::initializer_list<std::string_view> starts)
{
    std::set<std::string> settings;
    for (const LoggedProcess* process : processes) {
        for (const auto& [name, value] : process->settings) {
            const std::string setting = fmt::format("{}={}", name, value);
            const bool isHarmless = setting.ends_with("_DISABLE=0");
            if (!isHarmless
                && std::ranges::any_of(starts, [&](std::string_view start) { return setting.starts_with(start); }))
                settings.insert(setting);
        }
    }
    return settings.empty() ? "" : " The environment sets " + listInWords({settings.begin(), settings.end()}) + '.';
}

/// `verb` is in the plural, and takes an s in the singular.
LogFinding transportFinding(std::string kind, const Processes& processes, LoggedChannels LoggedProcess::* transport,
                            std::string_view verb, std::string_view how)
{
    LogFinding found = logFinding(std::move(kind), {}, {});
    setProcessesOf(found, processes);
    found.finding.headline = withCapital(
        fmt::format("{} {}{} {}.", describeProcesses(processes), verb, processes.size() == 1 ? "s" : "", how));
    const auto printsOne = [&](const LoggedProcess* process) { return (process->*transport).count > 0; };
    found.line = ((*std::ranges::find_if(processes, printsOne))->*transport).first;
    return found;
}

LogFinding socketFinding(const Processes& processes)
{
    LogFinding found =
        transportFinding("socket-transport", processes, &LoggedProcess::socket, "talk", "over TCP sockets");
    found.finding.detail = "Sockets are much slower than InfiniBand or RoCE.";
    std::set<std::string> withoutAdapter;
    for (const LoggedProcess* process : processes) {
        if (process->foundNoAdapter)
            withoutAdapter.insert(process->host);
    }
    if (std::ranges::any_of(processes, &LoggedProcess::hasTcpProvider))
        found.finding.detail += " The network's plugin chose TCP as its provider.";
    else if (!withoutAdapter.empty())
        found.finding.detail +=
            " NCCL found no such device on " + listInWords({withoutAdapter.begin(), withoutAdapter.end()}) + '.';
    found.finding.detail += sentenceOnSettings(processes, {"NCCL_IB_DISABLE", "NCCL_IB_HCA", "NCCL_NET="});
    found.remedy = "That is normal without RDMA hardware. If the hosts have some, check that ibv_devinfo sees it where "
                   "the job runs, and that the network's plugin is installed.";
    return found;
}

LogFinding sharedMemoryFinding(const Processes& processes)
{
    LogFinding found =
        transportFinding("shm-transport", processes, &LoggedProcess::sharedMemory, "send", "through the host's memory");
    found.finding.detail =
        "That is slower than from GPU to GPU." + sentenceOnSettings(processes, {"NCCL_P2P_DISABLE", "NCCL_P2P_LEVEL"});
    found.remedy = "That is normal for GPUs without peer access. Check nvidia-smi topo -m, and that each process can "
                   "see the host's other GPUs.";
    return found;
}

LogFinding gpuDirectFinding(const JobLog& log, const Processes& processes)
{
    LogFinding found = transportFinding("gdr-off", processes, &LoggedProcess::withoutGpuDirect, "use",
                                        "the network without GPUDirect RDMA");
    std::size_t without = 0;
    std::size_t with = 0;
    for (const LoggedProcess* process : processes) {
        without += process->withoutGpuDirect.count;
        with += process->withGpuDirect.count;
    }
    std::string& detail = found.finding.detail;
    detail = with > 0 ? fmt::format("{} of {} channels there copy through the host's memory.", without, without + with)
                      : "Every transfer is copied through the host's memory.";
    std::set<std::string> others;
    for (const LoggedProcess& process : log.processes) {
        if (process.withGpuDirect.count > 0 && !std::ranges::binary_search(found.hosts, process.host))
            others.insert(process.host);
    }
    if (!others.empty())
        detail += " GPUDirect RDMA is on for " + listInWords({others.begin(), others.end()}) + ", so the hosts differ.";
    detail += sentenceOnSettings(processes, {"NCCL_NET_GDR_", "NCCL_DMABUF_ENABLE=0"});
    if (with > 0 && std::ranges::none_of(processes, &LoggedProcess::receivesWithoutGpuDirect)) {
        found.remedy = "Only sends lack it, which is NCCL's default for older GPUs without NVLink. NCCL_NET_GDR_READ=1 "
                       "turns it on, but can be slower there.";
        return found;
    }
    found.remedy =
        "Check that nvidia-peermem is loaded or DMA-BUF is supported there, and that nvidia-smi topo -m puts "
        "each adapter near its GPU.";
    return found;
}

} // namespace

std::vector<LogFinding> findSlowTransports(const JobLog& log)
{
    const Processes onSockets =
        processesWhere(log, [](const LoggedProcess& process) { return process.socket.count > 0; });
    const Processes withoutGpuDirect =
        processesWhere(log, [](const LoggedProcess& process) { return process.withoutGpuDirect.count > 0; });
    const Processes inSharedMemory = processesWhere(
        log, [](const LoggedProcess& process) { return process.sharedMemory.count > 0 || process.isSharedMemoryPeer; });
    std::vector<LogFinding> findings;
    if (!onSockets.empty())
        findings.push_back(socketFinding(onSockets));
    if (!withoutGpuDirect.empty())
        findings.push_back(gpuDirectFinding(log, withoutGpuDirect));
    if (!inSharedMemory.empty())
        findings.push_back(sharedMemoryFinding(inSharedMemory));
    return findings;
}

} // namespace ringfire
