#pragma once

#include "core/base/placement.h"
#include "core/bench/meet/socket_rendezvous.h"

#include <filesystem>

namespace ringfire::bench {

/// What the user has said about where the ranks meet.
struct MeetingOptions {
    std::string address; ///< HOST or HOST:PORT, of rank 0
    std::filesystem::path folder;
    bool insistsOnFolder = false; ///< otherwise it serves only where there is no address
};

/// Where the ranks of one launch find each other: at a local socket if they are on one host, or else over TCP at rank
/// 0's address, or else in a folder that they share.
class Meeting {
public:
    /// Under MPICH this waits for all ranks.
    Meeting(Placement place, MeetingOptions options, Nanos timeout);

    struct Opened {
        std::unique_ptr<Hub> hub;
        std::unique_ptr<Rendezvous> own; ///< rank 0's, unless our own launcher is to start that
    };
    /// On rank 0, or in our own launcher.
    [[nodiscard]] Opened open() const;
    /// On the other ranks. Throws an Error if rank 0 does not answer in time.
    [[nodiscard]] std::unique_ptr<Rendezvous> enter() const;

private:
    [[nodiscard]] Ticket ticket() const { return {m_place.job, m_place.ranks}; }
    [[nodiscard]] Address localName() const;
    [[nodiscard]] std::vector<int> ports() const;
    [[nodiscard]] std::vector<Socket> listenOverTcp(std::string& fault) const;
    std::unique_ptr<Rendezvous> tryOverTcp(std::string& fault) const;

    Placement m_place;
    MeetingOptions m_options;
    Nanos m_timeout;
    bool m_isLocal = false;
    std::string m_host; ///< empty if they do not meet over TCP
    std::optional<int> m_port;
};

} // namespace ringfire::bench
