#include "core/bench/meet/sockets.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/un.h>

#include <array>
#include <cstddef>
#include <cstring>

namespace ringfire::bench {
namespace {

Socket ownedSocket(int number)
{
    return number < 0 ? nullptr : std::make_unique<Descriptor>(number);
}

const sockaddr* rawAddress(const Address& address)
{
    return reinterpret_cast<const sockaddr*>(&address.storage);
}

void setSocketOption(const Descriptor& socket, int level, int name, const auto& value)
{
    setsockopt(socket.number(), level, name, &value, sizeof value);
}

/// False for a local peer of another user. A host that has gone is noticed within a minute.
bool setUpConnection(const Descriptor& socket)
{
    if (Address::ofOwnEnd(socket).isLocalName()) {
        ucred peer{};
        socklen_t size = sizeof peer;
        errno = EACCES;
        return getsockopt(socket.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
    }
    setSocketOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    setSocketOption(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    setSocketOption(socket, IPPROTO_TCP, TCP_KEEPIDLE, 30);
    setSocketOption(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    setSocketOption(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
    return true;
}

} // namespace

Address Address::ofLocalName(const std::string& name)
{
    sockaddr_un local{AF_UNIX};
    const std::size_t length = name.copy(local.sun_path + 1, sizeof local.sun_path - 1);
    Address address{{}, static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length)};
    std::memcpy(&address.storage, &local, sizeof local);
    return address;
}

std::vector<Address> Address::ofHost(const std::string& host)
{
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0)
        return {};
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    std::vector<Address> all;
    for (const addrinfo* entry = found; entry; entry = entry->ai_next)
        std::memcpy(&all.emplace_back(Address{{}, entry->ai_addrlen}).storage, entry->ai_addr, entry->ai_addrlen);
    return all;
}

Address Address::ofOwnEnd(const Descriptor& socket)
{
    Address address{{}, sizeof(sockaddr_storage)};
    getsockname(socket.number(), reinterpret_cast<sockaddr*>(&address.storage), &address.size);
    return address;
}

Address Address::withPort(int port) const
{
    static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
    Address address = *this;
    const std::uint16_t inNetworkOrder = htons(static_cast<std::uint16_t>(port));
    std::memcpy(reinterpret_cast<char*>(&address.storage) + offsetof(sockaddr_in, sin_port), &inNetworkOrder,
                sizeof inNetworkOrder);
    return address;
}

std::string Address::host() const
{
    std::array<char, NI_MAXHOST> text{};
    if (!isLocalName())
        getnameinfo(rawAddress(*this), size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
}

bool Address::isLoopback() const
{
    const std::string number = host();
    return number.starts_with("127.") || number == "::1";
}

Socket listenAt(const Address& address)
{
    Socket listener = ownedSocket(socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!listener)
        return nullptr;
    setSocketOption(*listener, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address.storage.ss_family == AF_INET6)
        setSocketOption(*listener, IPPROTO_IPV6, IPV6_V6ONLY, 1);
    if (bind(listener->number(), rawAddress(address), address.size) != 0 || listen(listener->number(), SOMAXCONN) != 0)
        return nullptr;
    return listener;
}

Socket acceptFrom(const Descriptor& listener)
{
    Socket accepted = ownedSocket(accept4(listener.number(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    return accepted && setUpConnection(*accepted) ? std::move(accepted) : nullptr;
}

Socket connectTo(const Address& address)
{
    Socket connection = ownedSocket(socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (!connection)
        return nullptr;
    // This also bounds connect().
    setSocketOption(*connection, SOL_SOCKET, SO_SNDTIMEO, timeval{2, 0});
    if (connect(connection->number(), rawAddress(address), address.size) != 0) {
        errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
        return nullptr;
    }
    setSocketOption(*connection, SOL_SOCKET, SO_SNDTIMEO, timeval{60, 0});
    return setUpConnection(*connection) ? std::move(connection) : nullptr;
}

bool receiveSome(int socket, std::string& bytes, int milliseconds)
{
    pollfd ready{socket, POLLIN};
    if (poll(&ready, 1, milliseconds) <= 0)
        return true;
    std::array<char, 65'536> buffer;
    const ssize_t count = recv(socket, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0)
        bytes.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

bool sendSome(int socket, std::string& bytes)
{
    std::size_t sent = 0;
    while (sent < bytes.size()) {
        const ssize_t count = send(socket, bytes.data() + sent, bytes.size() - sent, MSG_NOSIGNAL);
        if (count < 0 && errno == EAGAIN)
            break;
        if (count < 0 && errno != EINTR)
            return false;
        sent += count < 0 ? 0 : static_cast<std::size_t>(count);
    }
    bytes.erase(0, sent);
    return true;
}

} // namespace ringfire::bench
