#include "core/bench/launch/meeting.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/bench/launch/pmi.h"
#include "core/bench/meet/folder_rendezvous.h"
#include "core/bench/signals.h"
#include "core/bench/this_host.h"
#include "core/bench/watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

namespace ringfire::bench {
namespace {

/// A node's name need not be that of a host. `node` is as firstNodeOf() gave it, and so is safe in a command.
std::string addressOfSlurmNode(const std::string& node)
{
    if (node.empty() || !Address::ofHost(node).empty())
        return node;
    const std::string command = "scontrol --oneliner show node " + node + " 2>/dev/null";
    const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "re"), pclose);
    std::array<char, 8192> line{};
    if (!output || !std::fgets(line.data(), line.size(), output.get()))
        return node;
    const std::string_view address = valueOfWord(line.data(), "NodeAddr");
    return address.empty() ? node : std::string(address);
}

std::vector<Address> addressesOfHosts(const std::string& hosts)
{
    std::vector<Address> all;
    for (const std::string_view host : split(hosts, ',')) {
        for (const Address& address : Address::ofHost(std::string(host))) {
            if (std::ranges::count(all, address.host(), &Address::host) == 0)
                all.push_back(address);
        }
    }
    return all;
}

/// "node1", "node1:2950", "fd00::1" or "[fd00::1]:2950".
std::pair<std::string, std::optional<int>> hostAndPortOf(const std::string& text)
{
    const std::size_t colon = text.rfind(':');
    const bool hasPort = std::ranges::count(text, ':') == 1 || contains(text, "]:");
    const auto port = hasPort ? parseInteger<int>(std::string_view(text).substr(colon + 1)) : std::nullopt;
    std::string host = hasPort ? text.substr(0, colon) : text;
    std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
    if (host.empty() || (hasPort && !(port > 0 && port < 65'536)))
        throw Error(fmt::format("--address is \"{}\", and must be HOST or HOST:PORT", printable(text)));
    return {host, port};
}

} // namespace

Meeting::Meeting(Placement place, MeetingOptions options, Nanos timeout)
    : m_place(std::move(place))
    , m_options(std::move(options))
    , m_timeout(timeout)
{
    const char* pmi = m_place.launcher == Placement::Launcher::Hydra ? std::getenv("PMI_FD") : nullptr;
    const bool isTold = m_options.insistsOnFolder || !m_options.address.empty();
    try {
        if (const auto socket = parseInteger<int>(pmi ? pmi : "")) {
            const char* named = std::getenv("MPIR_CVAR_CH3_INTERFACE_HOSTNAME");
            const std::string word = randomName() + '@' + (named ? named : thisHost().name);
            m_place.job = broadcastByPmi(*socket, m_place.rank, word, timeout);
            m_place.firstHost = textAfter(m_place.job, "@");
        }
    } catch (const Error&) {
        if (!isTold)
            throw;
    }
    if (!m_options.address.empty())
        std::tie(m_host, m_port) = hostAndPortOf(m_options.address);
    else if (isTold)
        return;
    else if (m_place.ranks == 1 || (m_place.isOnOneHost() && !m_place.job.empty()))
        m_isLocal = true;
    else if (m_place.launcher == Placement::Launcher::Slurm)
        m_host = addressOfSlurmNode(m_place.firstHost);
    else
        m_host = m_place.firstHost;
}

Address Meeting::localName() const
{
    return Address::ofLocalName(fmt::format("ringfire-bench-{}-{}", geteuid(), ticket().digest()));
}

/// Below those that the kernel hands out. Rank 0 takes the first that is free.
std::vector<int> Meeting::ports() const
{
    if (m_port)
        return {*m_port};
    const auto first = static_cast<int>(20'000 + parseInteger<std::uint64_t>(ticket().digest(), 16).value() % 9'000);
    return {first, first + 1, first + 2, first + 3};
}

std::vector<Socket> Meeting::listenOverTcp(std::string& fault) const
{
    std::vector<Address> addresses = addressesOfHosts(m_host);
    fault = "the name is unknown";
    // Debian gives a host's own name a loopback address, and the other hosts know it by one that is unknown here.
    const bool meansLoopback = m_host == "localhost" || m_host.starts_with("127.") || m_host == "::1";
    if (!addresses.empty() && std::ranges::all_of(addresses, &Address::isLoopback) && !meansLoopback)
        addresses = addressesOfHosts("0.0.0.0,::");
    for (const int port : ports()) {
        std::vector<Socket> listeners;
        bool isTaken = false;
        for (const Address& address : addresses) {
            if (Socket listener = listenAt(address.withPort(port))) {
                listeners.push_back(std::move(listener));
            } else {
                isTaken |= errno == EADDRINUSE;
                fault = std::strerror(errno);
            }
        }
        if (!isTaken)
            return listeners;
    }
    return {};
}

Meeting::Opened Meeting::open() const
{
    std::vector<Socket> listeners;
    std::string fault;
    const bool isAlone = m_place.ranks == 1 && m_place.launcher != Placement::Launcher::Own;
    if (m_isLocal && !isAlone && !listeners.emplace_back(listenAt(localName())))
        throw Error(fmt::format("cannot open a local socket for the ranks: {}",
                                errno == EADDRINUSE ? "another run of this job is starting" : std::strerror(errno)));
    if (!m_host.empty())
        listeners = listenOverTcp(fault);
    if (m_isLocal || !listeners.empty()) {
        auto hub = std::make_unique<SocketHub>(ticket(), std::move(listeners));
        auto own = m_place.launcher == Placement::Launcher::Own ? nullptr : hub->admit(0);
        return {std::move(hub), std::move(own)};
    }
    if (!m_options.address.empty())
        throw Error(fmt::format("cannot listen at {}: {}. --address must name the host of rank 0",
                                printable(m_options.address), fault));
    if (!m_options.insistsOnFolder)
        fmt::print(stderr, "The ranks meet in {}, which every node must see, because {}. --address avoids that.\n",
                   printable(m_options.folder.string()),
                   m_host.empty() ? "the launcher does not say where rank 0 is"
                                  : fmt::format("rank 0 cannot listen at {} ({})", printable(m_host), fault));
    auto hub = std::make_unique<FolderHub>(m_options.folder, ticket());
    auto own = hub->admit(0);
    return {std::move(hub), std::move(own)};
}

/// `fault` is what happened at the first port.
std::unique_ptr<Rendezvous> Meeting::tryOverTcp(std::string& fault) const
{
    fault = "the name is unknown";
    const std::vector<int> all = ports();
    for (const Address& address : addressesOfHosts(m_host)) {
        std::string later;
        for (const int port : all) {
            if (auto joined = joinHubAt(address.withPort(port), ticket(), m_place.rank, port == all[0] ? fault : later))
                return joined;
            if (fault == std::strerror(ETIMEDOUT))
                break;
        }
    }
    return nullptr;
}

std::unique_ptr<Rendezvous> Meeting::enter() const
{
    FolderLobby lobby(m_options.folder, ticket(), m_place.rank);
    const bool triesFolder = !m_isLocal && m_options.address.empty();
    std::string fault;
    const Nanos start = steadyNow();
    for (int pause = 10; steadyNow() - start < m_timeout; pause = std::min(pause * 3 / 2, 500)) {
        auto joined = m_isLocal ? joinHubAt(localName(), ticket(), m_place.rank, fault)
            : m_host.empty()    ? nullptr
                                : tryOverTcp(fault);
        if (!joined && triesFolder)
            joined = lobby.tryToEnter();
        if (joined)
            return joined;
        if (const std::string reason = stopReason(); !reason.empty())
            throw Error(
                fmt::format("{} before rank 0 had answered{}", reason, fault.empty() ? "" : " (" + fault + ")"));
        std::this_thread::sleep_for(std::chrono::milliseconds(pause));
    }
    std::vector<std::string> places;
    if (m_isLocal)
        places.push_back(fmt::format("on this host ({})", fault));
    if (!m_host.empty())
        places.push_back(fmt::format("at {}, port {} ({})", printable(m_host), ports()[0], fault));
    if (triesFolder)
        places.push_back("in " + printable(m_options.folder.string()));
    throw Error(fmt::format("rank 0 did not answer {} within {}. Give --address a name or an address of its host that "
                            "every node can reach, or --meet a folder that every node shares",
                            join(places, " or "), formatTime(m_timeout)));
}

} // namespace ringfire::bench
