#pragma once

#include "core/io/descriptor.h"

#include <sys/socket.h>

#include <memory>
#include <string>
#include <vector>

namespace ringfire::bench {

/// Null if it could not be made, and then errno says why.
using Socket = std::unique_ptr<Descriptor>;

struct Address {
    sockaddr_storage storage{};
    socklen_t size = 0;

    /// An abstract Unix socket, which leaves no file and cannot be reached from another machine.
    static Address ofLocalName(const std::string& name);
    /// Of a name or a number. None if it is unknown.
    static std::vector<Address> ofHost(const std::string& host);
    static Address ofOwnEnd(const Descriptor& socket);

    [[nodiscard]] bool isLocalName() const { return storage.ss_family == AF_UNIX; }
    [[nodiscard]] Address withPort(int port) const;
    /// The number alone. Empty for a local name.
    [[nodiscard]] std::string host() const;
    [[nodiscard]] bool isLoopback() const;
};

/// It does not block, and nor do those that it accepts.
Socket listenAt(const Address& address);
/// Null if none is waiting. Another user's connection to a local name is dropped.
Socket acceptFrom(const Descriptor& listener);
/// It blocks, but gives up on a peer that takes nothing for a long time.
Socket connectTo(const Address& address);

/// Appends what has come within `milliseconds`. False once the stream has ended or broken.
bool receiveSome(int socket, std::string& bytes, int milliseconds);
/// Takes off `bytes` what was sent, which is all of them unless the socket would block. False if it has broken.
bool sendSome(int socket, std::string& bytes);

} // namespace ringfire::bench
