#include "core/import/logs/nccl_reader.h"

#include "core/base/text.h"
#include "core/import/logs/log_text.h"
#include "core/model/recording.h"

#include <algorithm>

namespace ringfire {
namespace {

std::string keptText(std::string_view text)
{
    constexpr std::size_t kLongestKept = 100;
    return std::string(text.substr(0, kLongestKept));
}

/// What follows "NCCL version " or "RCCL version : ".
std::string_view writtenVersionIn(std::string_view text)
{
    const std::string_view rest = textAfter(text, "CCL version");
    return rest.substr(std::min(rest.find_first_not_of(" :"), rest.size()));
}

/// "3" from "2[3] via ...".
std::string_view gpuOfChannelEnd(std::string_view end)
{
    return leadingWord(textAfter(end.substr(0, end.find(' ')), "["));
}

/// "192.0.2.11" from "192.0.2.11<0>" or "fe80::1%ib0<0>".
std::string_view leadingAddress(std::string_view text)
{
    return text.substr(0, text.find_first_of("<% "));
}

} // namespace

void NcclReader::read(const NcclMessage& message, std::uint64_t line, bool mayBeCut)
{
    m_line = line;
    const std::string_view text = message.text;
    if (!message.isWarning && (contains(text, "Init START") || contains(text, "Init COMPLETE")))
        return readInit(message);
    ProcessRecords& process = processOf(message, message.device);
    if (message.isWarning)
        readWarning(message, process);
    else if (text.substr(leadingWord(text).size()).starts_with(": opCount "))
        readCall(text, process);
    else if (text.starts_with("Channel ") || text.starts_with("Ring "))
        readChannel(text, mayBeCut, process);
    else
        readSetUp(text, process);
}

void NcclReader::readBareVersion(std::string_view line)
{
    constexpr std::size_t kMostVersions = 16;
    const std::string_view written = writtenVersionIn(line);
    const std::string_view version = leadingVersion(written);
    if (!version.empty() && written.find_first_of("+-") == version.size() && m_out.bareVersions.size() < kMostVersions)
        m_out.bareVersions.emplace(version);
}

ProcessRecords& NcclReader::processOf(const NcclMessage& message, int device)
{
    constexpr std::size_t kLongestHost = 255;
    const std::string_view host =
        message.host.substr(message.host.size() - std::min(message.host.size(), kLongestHost));
    auto& byHost = m_processes[{message.pid, device}];
    if (const auto known = byHost.find(host); known != byHost.end())
        return m_out.processes[known->second];
    m_out.countRecord();
    byHost.emplace(host, m_out.processes.size());
    ProcessRecords& process = m_out.processes.emplace_back();
    process.host = host;
    process.pid = message.pid;
    process.device = device;
    process.first = m_out.lineAt(m_line);
    return process;
}

void NcclReader::readWarning(const NcclMessage& message, ProcessRecords& process)
{
    const std::string_view text = message.text;
    const auto warning = [&] { return LoggedWarning{m_out.lineAt(m_line, text), timeWithYear(message.date)}; };
    if (!process.firstWarning)
        process.firstWarning = warning();
    const bool isOfNetwork = text.starts_with("NET/");
    const bool hasFailed =
        contains(text, "Got completion") || contains(text, "completed with error") || contains(text, "fatal event");
    process.hasNetworkWarning |= isOfNetwork;
    if (!process.linkFault && isOfNetwork && hasFailed)
        process.linkFault = {warning(), keptText(leadingAddress(textAfter(text, "from peer ")))};
    if (!text.starts_with("Mismatched NCCL version"))
        return;
    for (std::string_view rest = textAfter(text, "rank "); !rest.empty(); rest = textAfter(rest, "rank ")) {
        const std::optional<int> rank = leadingRank(rest);
        const std::optional<int> code = leadingRank(textAfter(rest, "version "));
        if (rank && code && process.peerVersions.try_emplace(*rank, ncclVersionText(*code)).second) {
            m_out.countRecord();
            process.versionLine = m_out.lineAt(m_line, text);
        }
    }
}

void NcclReader::readCall(std::string_view text, ProcessRecords& process)
{
    // The all-to-alls of a mixture of experts have a new size each time.
    constexpr std::size_t kMostSizes = 100'000;
    const auto* op = std::ranges::find(kLoggedOps, leadingWord(text));
    const std::string_view fromCount = textAfter(text, "count ");
    const std::string_view fromType = textAfter(fromCount, "datatype ");
    const std::string_view fromCommunicator = textAfter(fromType, "comm ");
    const std::optional<std::int64_t> count = leadingNumber(fromCount);
    const std::optional<int> dataType = leadingRank(fromType);
    if (op == kLoggedOps.end() || !(count >= 0) || !dataType || fromCommunicator.empty())
        return;
    std::optional<int> groupSize = leadingRank(textAfter(fromCommunicator, "[nranks="));
    if (!groupSize) {
        const auto communicator = process.communicators.find(leadingWord(fromCommunicator));
        groupSize = communicator == process.communicators.end() ? 0 : communicator->second.size;
    }
    const CallSize size{*op, *count, *groupSize, *dataType};
    if (const auto known = process.calls.find(size); known != process.calls.end()) {
        ++known->second.calls;
    } else if (m_sizeCount < kMostSizes) {
        process.calls.emplace(size, CallTally{1, m_line});
        ++m_sizeCount;
    } else {
        ++m_out.unlistedCalls;
    }
}

void NcclReader::readInit(const NcclMessage& message)
{
    const std::string_view text = message.text;
    const std::string_view fromAddress = textAfter(text, "comm ");
    const std::optional<int> rank = leadingRank(textAfter(fromAddress, " rank "));
    const std::optional<int> size = leadingRank(textAfter(fromAddress, " nranks "));
    ProcessRecords& process = processOf(message, leadingRank(textAfter(text, "cudaDev ")).value_or(message.device));
    if (!rank || !size || rank >= size)
        return;
    const LoggedCommunicator communicator{*rank, *size, keptText(leadingWord(textAfter(text, "commId "))),
                                          contains(text, " parent "), m_line};
    const auto [entry, isNew] = process.communicators.try_emplace(keptText(leadingWord(fromAddress)), communicator);
    if (isNew)
        m_out.countRecord();
    // The address of a communicator that was destroyed may be used again.
    if (communicator.size > entry->second.size)
        entry->second = communicator;
    process.busId = keptText(leadingWord(textAfter(text, "busId ")));
    process.hostDevice = keptText(leadingWord(textAfter(text, "nvmlDev ")));
}

void NcclReader::readChannel(std::string_view text, bool mayBeCut, ProcessRecords& process)
{
    constexpr std::size_t kMostPeers = 128;
    const auto count = [&](LoggedChannels& channels) {
        if (channels.count++ == 0)
            channels.first = m_out.lineAt(m_line, text);
    };
    const std::string_view transport = textAfter(text, "via ");
    if (transport.starts_with("P2P/")) {
        count(process.peerToPeer);
    } else if (transport.starts_with("SHM") || transport.starts_with("direct shared memory")) {
        count(process.sharedMemory);
        for (const std::string_view end : {textAfter(text, ": "), textAfter(text, "-> ")}) {
            const std::string_view gpu = gpuOfChannelEnd(end);
            if (process.sharedMemoryPeers.size() < kMostPeers && !process.sharedMemoryPeers.contains(gpu))
                process.sharedMemoryPeers.insert(keptText(gpu));
        }
    } else if (transport.starts_with("NET/Socket") || (transport.starts_with("NET/") && process.hasTcpProvider)) {
        count(process.socket);
    } else if (transport.starts_with("NET/")) {
        const std::string_view fromAdapter = textAfter(transport.substr(4), "/");
        const std::string_view flags = fromAdapter.substr(0, fromAdapter.find_first_of(" \t\"\\"));
        const std::string_view afterAdapter =
            flags.substr(std::min(flags.find_first_not_of("0123456789()"), flags.size()));
        // A line that was cut short lacks the mark too.
        const bool isWhole = !mayBeCut && !flags.empty() && (afterAdapter.empty() || afterAdapter == "/Shared");
        if (contains(flags, "/GDRDMA")) {
            count(process.withGpuDirect);
        } else if (isWhole) {
            count(process.withoutGpuDirect);
            process.receivesWithoutGpuDirect |= !contains(text, "[send]");
        }
    }
}

void NcclReader::readSetUp(std::string_view text, ProcessRecords& process)
{
    constexpr std::size_t kMostSettings = 64;
    constexpr std::size_t kMostAddresses = 32;
    if (text.starts_with("NCCL version ") || text.starts_with("RCCL version ")) {
        if (process.version.empty()) {
            process.version = leadingVersion(writtenVersionIn(text));
            process.versionLine = m_out.lineAt(m_line, text);
        }
    } else if (text.starts_with("NCCL_")) {
        std::string_view value = textAfter(text, " set by environment to ");
        value.remove_suffix(value.ends_with('.') ? 1 : 0);
        if (!value.empty() && process.settings.size() < kMostSettings)
            process.settings[keptText(leadingWord(text))] = keptText(value);
    } else if (text.starts_with("Using network ")) {
        process.network = keptText(textAfter(text, "Using network "));
    } else if (text.starts_with("NET/") || text.starts_with("Bootstrap")) {
        process.foundNoAdapter |= text.starts_with("NET/IB") && contains(text, "No device found");
        const std::string_view provider = leadingWord(textAfter(text, "rovider is "));
        process.hasTcpProvider |= provider == "tcp" || provider == "sockets";
        // Its interfaces read "eth0:192.0.2.11<0>".
        for (const std::string_view word : split(textAfter(text, "Using "), ' ')) {
            if (word.ends_with('>') && process.addresses.size() < kMostAddresses)
                process.addresses.insert(keptText(leadingAddress(textAfter(word, ":"))));
        }
    }
}

} // namespace ringfire
