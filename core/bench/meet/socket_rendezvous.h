#pragma once

#include "core/bench/meet/rendezvous.h"
#include "core/bench/meet/sockets.h"

#include <list>
#include <map>
#include <set>

namespace ringfire::bench {

/// Who may join a run. The job's id keeps runs apart, and is no secret from other users of the cluster.
struct Ticket {
    std::string job;
    int ranks = 1;

    [[nodiscard]] std::string digest() const;
};

/// Holds the values in memory, and tells each rank of those that it has asked for. It stops listening once every rank
/// has come.
class SocketHub final : public Hub {
public:
    SocketHub(Ticket ticket, std::vector<Socket> listeners);
    ~SocketHub() override;

    /// For a rank in this process.
    std::unique_ptr<Rendezvous> admit(int rank);

    std::vector<Letter> receive() override;
    void put(const std::string& key, const std::string& value) override;
    void eraseAll(const std::string& prefix) override;
    [[nodiscard]] std::string ownAddress() const override { return m_ownAddress; }

private:
    struct Guest {
        Socket socket;
        Nanos came = 0;
        std::optional<int> rank;
        bool hasSpoken = false; ///< after its greeting. Until then it may give up, and come again
        FrameReader incoming;
        std::string outgoing;
    };
    struct Entry {
        std::optional<std::string> value;
        std::set<int> wantedBy;
    };

    Guest& addGuest(Socket socket);
    /// False if the connection is to be dropped.
    bool listenTo(Guest& guest, std::vector<Letter>& letters);
    bool greet(Guest& guest, const Fields& greeting);
    void obey(Guest& guest, Fields frame, std::vector<Letter>& letters);
    void tell(int rank, const Fields& frame);

    Ticket m_ticket;
    std::vector<Socket> m_listeners;
    std::list<Guest> m_guests;
    std::map<int, Guest*> m_members; ///< by rank; null for one that has left
    int m_haveSpoken = 0;
    std::map<std::string, Entry> m_entries;
    std::string m_ownAddress;
};

/// Tries once. Null if the rank did not get in, and then `fault` says why.
std::unique_ptr<Rendezvous> joinHubAt(const Address& address, const Ticket& ticket, int rank, std::string& fault);

} // namespace ringfire::bench
