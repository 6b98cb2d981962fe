#pragma once

#include "core/bench/meet/socket_rendezvous.h"

#include <filesystem>

namespace ringfire::bench {

/// Added to the name of the run file, it names the shared folder for ranks that are given none.
constexpr const char* kOwnRendezvousSuffix = ".ringfire-meet";

/// Keeps each letter and value as a file, in a private folder inside one that all ranks see.
class FolderHub final : public Hub {
public:
    FolderHub(std::filesystem::path shared, const Ticket& ticket);
    /// Removes what the ranks wrote, and the shared folder if it is empty and was made for the run.
    ~FolderHub() override;

    /// For a rank in this process.
    [[nodiscard]] std::unique_ptr<Rendezvous> admit(int rank) const;

    std::vector<Letter> receive() override;
    void put(const std::string& key, const std::string& value) override;
    void eraseAll(const std::string& prefix) override;

private:
    void answerGreetings();

    std::filesystem::path m_shared;
    std::filesystem::path m_folder;
    std::string m_prefix; ///< of this job's files in the shared folder
    bool m_madeShared = false;
    std::vector<int> m_received; ///< from each rank
};

/// How a rank finds the private folder of its run. The shared one may hold what earlier runs left, so a rank believes
/// only an answer that repeats its own random greeting.
class FolderLobby {
public:
    FolderLobby(std::filesystem::path shared, const Ticket& ticket, int rank);

    /// Looks once. Null until rank 0 has answered. Nothing is written unless a rank 0 of this job has been there.
    std::unique_ptr<Rendezvous> tryToEnter();

private:
    std::filesystem::path m_shared;
    std::string m_prefix;
    int m_rank;
    std::string m_greeting = randomName();
};

} // namespace ringfire::bench
