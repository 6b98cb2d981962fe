#include "core/bench/meet/folder_rendezvous.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/bench/watch.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>
#include <thread>

namespace ringfire::bench {
namespace {

namespace fs = std::filesystem;

std::string lobbyPrefix(const Ticket& ticket)
{
    return fmt::format("ringfire-{}.", ticket.digest());
}

/// A reader sees all of a message or nothing.
void leaveMessage(const fs::path& path, std::string_view message)
{
    const fs::path draft = path.parent_path() / ("." + randomName());
    std::ofstream file(draft, std::ios::binary);
    file << message;
    file.close();
    if (!file || std::rename(draft.c_str(), path.c_str()) != 0)
        throw Error(
            fmt::format("cannot write in {}: {}", printable(path.parent_path().string()), std::strerror(errno)));
}

std::optional<std::string> messageAt(const fs::path& path)
{
    std::ifstream file(path, std::ios::binary);
    if (file)
        return std::string(std::istreambuf_iterator<char>(file), {});
    // NFS remembers that a file was absent until its folder is opened again.
    const Descriptor refresh(open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return std::nullopt;
}

/// The rest of each name that starts with `prefix`.
std::vector<std::string> namesAfter(const fs::path& folder, const std::string& prefix)
{
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (const std::string name = entry->path().filename(); name.starts_with(prefix))
            names.push_back(name.substr(prefix.size()));
    }
    return names;
}

void removeAllAfter(const fs::path& folder, const std::string& prefix)
{
    std::error_code ignored;
    for (const std::string& rest : namesAfter(folder, prefix))
        fs::remove(folder / (prefix + rest), ignored);
}

class FolderRendezvous final : public Rendezvous {
public:
    FolderRendezvous(fs::path folder, int rank)
        : m_folder(std::move(folder))
        , m_rank(rank)
    {
    }

    void send(const Fields& letter) override
    {
        const std::scoped_lock lock(m_sending);
        leaveMessage(m_folder / "letters" / fmt::format("from.{}.{}", m_rank, m_sent), packFields(letter));
        ++m_sent;
    }

    void put(const std::string& key, const std::string& value) override { leaveMessage(m_folder / key, value); }
    std::optional<std::string> peek(const std::string& key) override { return messageAt(m_folder / key); }

    /// The longer a rank has waited, the less often it looks.
    std::optional<std::string> await(const std::string& key) override
    {
        constexpr int kLongestPause = 250;
        auto value = peek(key);
        m_pauseMilliseconds = value ? 2 : std::min(m_pauseMilliseconds * 5 / 4 + 1, kLongestPause);
        if (!value)
            std::this_thread::sleep_for(std::chrono::milliseconds(m_pauseMilliseconds));
        return value;
    }

    State state() override
    {
        return access(m_folder.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ESTALE) ? State::Closed
                                                                                           : State::Open;
    }

private:
    fs::path m_folder;
    int m_rank;
    std::mutex m_sending;
    int m_sent = 0;
    std::atomic<int> m_pauseMilliseconds = 2;
};

} // namespace

std::string randomName()
{
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

FolderHub::FolderHub(fs::path shared, const Ticket& ticket)
    : m_shared(std::move(shared))
    , m_folder(m_shared / ("ringfire-bench-" + randomName()))
    , m_prefix(lobbyPrefix(ticket))
    , m_received(static_cast<std::size_t>(ticket.ranks))
{
    std::error_code error;
    m_madeShared = fs::create_directories(m_shared, error);
    if (error || mkdir(m_folder.c_str(), S_IRWXU) != 0 || mkdir((m_folder / "letters").c_str(), S_IRWXU) != 0)
        throw Error(fmt::format("cannot make a folder in {}: {}", printable(m_shared.string()),
                                error ? error.message() : std::strerror(errno)));
    leaveMessage(m_shared / (m_prefix + "open"), {});
}

FolderHub::~FolderHub()
{
    std::error_code ignored;
    removeAllAfter(m_shared, m_prefix);
    fs::remove_all(m_folder, ignored);
    if (m_madeShared || m_shared.extension() == kOwnRendezvousSuffix)
        rmdir(m_shared.c_str());
}

std::unique_ptr<Rendezvous> FolderHub::admit(int rank) const
{
    return std::make_unique<FolderRendezvous>(m_folder, rank);
}

void FolderHub::answerGreetings()
{
    for (const std::string& rank : namesAfter(m_shared, m_prefix + "hello.")) {
        const fs::path hello = m_shared / fmt::format("{}hello.{}", m_prefix, rank);
        if (const auto greeting = messageAt(hello)) {
            leaveMessage(m_shared / fmt::format("{}welcome.{}", m_prefix, rank),
                         *greeting + m_folder.filename().string());
            fs::remove(hello);
        }
    }
}

std::vector<Letter> FolderHub::receive()
{
    if (std::ranges::count(m_received, 0) > 0)
        answerGreetings();
    std::set<std::pair<int, int>> waiting;
    for (const std::string_view name : namesAfter(m_folder / "letters", "from."))
        waiting.emplace(parseInteger<int>(name.substr(0, name.find('.'))).value_or(-1),
                        parseInteger<int>(textAfter(name, ".")).value_or(-1));
    std::vector<Letter> letters;
    for (const auto& [rank, number] : waiting) {
        if (rank < 0 || rank >= std::ssize(m_received) || number != m_received[static_cast<std::size_t>(rank)])
            continue;
        const fs::path path = m_folder / "letters" / fmt::format("from.{}.{}", rank, number);
        if (const auto message = messageAt(path)) {
            letters.push_back({rank, unpackFields(*message)});
            ++m_received[static_cast<std::size_t>(rank)];
            fs::remove(path);
        }
    }
    if (letters.empty())
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return letters;
}

void FolderHub::put(const std::string& key, const std::string& value)
{
    leaveMessage(m_folder / key, value);
}

void FolderHub::eraseAll(const std::string& prefix)
{
    removeAllAfter(m_folder, prefix);
}

FolderLobby::FolderLobby(fs::path shared, const Ticket& ticket, int rank)
    : m_shared(std::move(shared))
    , m_prefix(lobbyPrefix(ticket))
    , m_rank(rank)
{
}

std::unique_ptr<Rendezvous> FolderLobby::tryToEnter()
{
    if (!messageAt(m_shared / (m_prefix + "open")))
        return nullptr;
    const auto answer = messageAt(m_shared / fmt::format("{}welcome.{}", m_prefix, m_rank));
    if (answer && answer->starts_with(m_greeting))
        return std::make_unique<FolderRendezvous>(m_shared / answer->substr(m_greeting.size()), m_rank);
    if (const fs::path hello = m_shared / fmt::format("{}hello.{}", m_prefix, m_rank); messageAt(hello) != m_greeting)
        leaveMessage(hello, m_greeting);
    return nullptr;
}

} // namespace ringfire::bench
