#include "core/bench/meet/socket_rendezvous.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/bench/watch.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstring>
#include <thread>

namespace ringfire::bench {
namespace {

// The hub speaks first, so that nothing is sent to another service, or to the hub of another job.
//
//   hub: ringfire-bench DIGEST      rank: hello DIGEST RANK      hub: welcome, or taken
//   rank: letter FIELD..., put KEY VALUE, want KEY               hub: value KEY VALUE, bye

constexpr const char* kBanner = "ringfire-bench";
constexpr std::size_t kLongestGreeting = 256;
constexpr std::size_t kLongestFrame = std::size_t{1} << 30;
constexpr Nanos kTimeToGreet = 10'000'000'000;
constexpr int kMomentMilliseconds = 20;

class SocketRendezvous final : public Rendezvous {
public:
    explicit SocketRendezvous(Socket socket)
        : m_socket(std::move(socket))
        , m_reader([this] { readAll(); })
    {
    }
    ~SocketRendezvous() override { shutdown(m_socket->number(), SHUT_RDWR); }

    void send(const Fields& letter) override
    {
        Fields frame{"letter"};
        frame.insert(frame.end(), letter.begin(), letter.end());
        write(frame);
    }

    void put(const std::string& key, const std::string& value) override { write({"put", key, value}); }

    std::optional<std::string> peek(const std::string& key) override
    {
        std::unique_lock lock(m_mutex);
        const auto [known, isNew] = m_values.try_emplace(key);
        if (!isNew)
            return known->second;
        lock.unlock();
        write({"want", key});
        return std::nullopt;
    }

    std::optional<std::string> await(const std::string& key) override
    {
        peek(key);
        std::unique_lock lock(m_mutex);
        const auto hasCome = [&] { return m_values.contains(key) && m_values[key].has_value(); };
        if (!m_arrival.wait_for(lock, std::chrono::milliseconds(kMomentMilliseconds), hasCome))
            return std::nullopt;
        return std::move(m_values.extract(key).mapped());
    }

    State state() override { return m_state; }

    [[nodiscard]] std::string ownAddress() const override
    {
        const Address own = Address::ofOwnEnd(*m_socket);
        return own.isLoopback() ? "" : own.host();
    }

private:
    /// The reader finds out why a write has failed.
    void write(const Fields& frame)
    {
        std::string bytes = frameOf(frame);
        const std::scoped_lock lock(m_writing);
        if (!sendSome(m_socket->number(), bytes) || !bytes.empty())
            shutdown(m_socket->number(), SHUT_RDWR);
    }

    void readAll()
    try {
        FrameReader reader;
        for (std::string bytes; receiveSome(m_socket->number(), bytes, -1); bytes.clear()) {
            reader.append(bytes);
            while (auto frame = reader.next(kLongestFrame)) {
                if (frame->size() != 3) {
                    m_state = *frame == Fields{"bye"} ? State::Closed : State::Broken;
                    return;
                }
                const std::scoped_lock lock(m_mutex);
                m_values[(*frame)[1]] = std::move((*frame)[2]);
                m_arrival.notify_all();
            }
        }
        m_state = State::Broken;
    } catch (const Error&) {
        m_state = State::Broken;
    }

    Socket m_socket;
    std::mutex m_writing;
    std::mutex m_mutex;
    std::condition_variable m_arrival;
    std::map<std::string, std::optional<std::string>> m_values; ///< of the keys that were asked for
    std::atomic<State> m_state = State::Open;
    std::jthread m_reader;
};

/// Empty if no frame comes in time.
Fields awaitGreeting(const Descriptor& socket)
try {
    FrameReader reader;
    const Nanos start = steadyNow();
    for (std::string bytes; steadyNow() - start < kTimeToGreet / 3 && receiveSome(socket.number(), bytes, 100);
         bytes.clear()) {
        reader.append(bytes);
        if (auto frame = reader.next(kLongestGreeting))
            return std::move(*frame);
    }
    return {};
} catch (const Error&) {
    return {};
}

} // namespace

std::string Ticket::digest() const
{
    return digestOf(fmt::format("{} {}", ranks, job));
}

SocketHub::SocketHub(Ticket ticket, std::vector<Socket> listeners)
    : m_ticket(std::move(ticket))
    , m_listeners(std::move(listeners))
{
    // Each rank takes a descriptor, and the usual soft limit is 1,024.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

SocketHub::~SocketHub()
{
    for (const auto& member : m_members)
        tell(member.first, {"bye"});
}

SocketHub::Guest& SocketHub::addGuest(Socket socket)
{
    return m_guests.emplace_back(Guest{std::move(socket), steadyNow()});
}

std::unique_ptr<Rendezvous> SocketHub::admit(int rank)
{
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Error(fmt::format("cannot make a socket: {}", std::strerror(errno)));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    Guest& guest = addGuest(std::make_unique<Descriptor>(ends[0]));
    guest.rank = rank;
    m_members[rank] = &guest;
    return std::make_unique<SocketRendezvous>(std::make_unique<Descriptor>(ends[1]));
}

std::vector<Letter> SocketHub::receive()
{
    std::vector<pollfd> waits;
    waits.reserve(m_guests.size() + m_listeners.size());
    for (const Guest& guest : m_guests)
        waits.push_back({guest.socket->number(), static_cast<short>(POLLIN | (guest.outgoing.empty() ? 0 : POLLOUT))});
    for (const Socket& listener : m_listeners)
        waits.push_back({listener->number(), POLLIN});
    poll(waits.data(), waits.size(), kMomentMilliseconds);

    std::vector<Letter> letters;
    auto wait = waits.begin();
    for (auto guest = m_guests.begin(); guest != m_guests.end(); ++wait) {
        if (wait->revents != 0 ? listenTo(*guest, letters) : guest->rank || steadyNow() - guest->came < kTimeToGreet) {
            ++guest;
            continue;
        }
        if (guest->hasSpoken) {
            letters.push_back({*guest->rank});
            m_members[*guest->rank] = nullptr;
        } else if (guest->rank) {
            m_members.erase(*guest->rank);
        }
        guest = m_guests.erase(guest);
    }
    for (const Socket& listener : m_listeners) {
        while (Socket socket = acceptFrom(*listener)) {
            Guest& guest = addGuest(std::move(socket));
            guest.outgoing = frameOf({kBanner, m_ticket.digest()});
        }
    }
    if (m_haveSpoken == m_ticket.ranks)
        m_listeners.clear();
    return letters;
}

bool SocketHub::listenTo(Guest& guest, std::vector<Letter>& letters)
try {
    // A rank that has gone may have left letters, so only reading tells of its end.
    if (!sendSome(guest.socket->number(), guest.outgoing))
        guest.outgoing.clear();
    std::string bytes;
    const bool isOpen = receiveSome(guest.socket->number(), bytes, 0);
    guest.incoming.append(bytes);
    while (auto frame = guest.incoming.next(guest.rank ? kLongestFrame : kLongestGreeting)) {
        if (guest.rank)
            obey(guest, std::move(*frame), letters);
        else if (!greet(guest, *frame))
            return false;
    }
    return isOpen;
} catch (const Error&) {
    return false;
}

bool SocketHub::greet(Guest& guest, const Fields& greeting)
{
    if (greeting.size() != 3 || greeting[0] != "hello" || greeting[1] != m_ticket.digest())
        return false;
    const int rank = parseInteger<int>(greeting[2]).value_or(-1);
    if (rank < 0 || rank >= m_ticket.ranks)
        return false;
    const bool isFree = m_members.try_emplace(rank, &guest).second;
    guest.outgoing += frameOf({isFree ? "welcome" : "taken"});
    if (isFree)
        guest.rank = rank;
    if (const Address own = Address::ofOwnEnd(*guest.socket); !own.isLocalName() && !own.isLoopback())
        m_ownAddress = own.host();
    return sendSome(guest.socket->number(), guest.outgoing) && isFree;
}

void SocketHub::obey(Guest& guest, Fields frame, std::vector<Letter>& letters)
{
    m_haveSpoken += std::exchange(guest.hasSpoken, true) ? 0 : 1;
    if (frame[0] == "letter" && frame.size() > 1) {
        frame.erase(frame.begin());
        letters.push_back({*guest.rank, std::move(frame)});
    } else if (frame[0] == "put" && frame.size() == 3) {
        put(frame[1], frame[2]);
    } else if (frame[0] == "want" && frame.size() == 2) {
        Entry& entry = m_entries[frame[1]];
        entry.wantedBy.insert(*guest.rank);
        if (entry.value)
            tell(*guest.rank, {"value", frame[1], *entry.value});
    } else {
        throw Error("a message between ranks is of no known kind");
    }
}

void SocketHub::tell(int rank, const Fields& frame)
{
    if (Guest* guest = m_members.at(rank)) {
        guest->outgoing += frameOf(frame);
        sendSome(guest->socket->number(), guest->outgoing);
    }
}

void SocketHub::put(const std::string& key, const std::string& value)
{
    Entry& entry = m_entries[key];
    entry.value = value;
    for (const int rank : entry.wantedBy)
        tell(rank, {"value", key, value});
}

void SocketHub::eraseAll(const std::string& prefix)
{
    for (auto entry = m_entries.lower_bound(prefix); entry != m_entries.end() && entry->first.starts_with(prefix);)
        entry = m_entries.erase(entry);
}

std::unique_ptr<Rendezvous> joinHubAt(const Address& address, const Ticket& ticket, int rank, std::string& fault)
{
    Socket socket = connectTo(address);
    if (!socket) {
        fault = std::strerror(errno);
        return nullptr;
    }
    if (const Fields banner = awaitGreeting(*socket); banner != Fields{kBanner, ticket.digest()}) {
        fault = !banner.empty() && banner[0] == kBanner ? "the ringfire-bench there belongs to another job"
                                                        : "what listens there is not ringfire-bench, or is too busy";
        return nullptr;
    }
    std::string greeting = frameOf({"hello", ticket.digest(), std::to_string(rank)});
    sendSome(socket->number(), greeting);
    const Fields answer = awaitGreeting(*socket);
    if (answer == Fields{"welcome"})
        return std::make_unique<SocketRendezvous>(std::move(socket));
    fault = answer.empty() ? "it is too busy to answer" : fmt::format("it has a rank {} already", rank);
    return nullptr;
}

} // namespace ringfire::bench
