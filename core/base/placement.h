#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

namespace ringfire {

/// Which rank this process is, according to whoever started it.
struct Placement {
    int rank = 0;
    int ranks = 1;
    int localRank = 0;
    int localRanks = 1;
    bool knowsLocalRanks = true; ///< otherwise `localRanks` is the least there can be
    std::optional<int> nodes; ///< if the launcher says

    enum class Launcher : std::uint8_t { Own, Torchrun, OpenMpi, Hydra, Slurm, Script };
    Launcher launcher = Launcher::Own;
    std::string_view rankVariable;
    std::string_view ranksVariable;
    std::string job; ///< the same on all ranks of one launch, and on no others. Empty if unknown
    std::string firstHost; ///< the name or the addresses, with commas, of rank 0's host. Empty if unknown

    [[nodiscard]] bool isOnOneHost() const { return knowsLocalRanks && localRanks == ranks; }
};

// What our launcher tells a rank.
constexpr const char* kRankVariable = "RINGFIRE_RANK";
constexpr const char* kRanksVariable = "RINGFIRE_RANKS";
constexpr const char* kJobVariable = "RINGFIRE_MEETING";

/// "gpu007" of Slurm's "gpu[007-010,012],login1". Empty if that is no list of names.
std::string firstNodeOf(std::string_view list);
/// The count at one place of Slurm's "2(x3),1".
std::optional<int> tasksOnNode(std::string_view counts, int node);

/// Gives null for a variable that is not set.
using Environment = std::function<const char*(const char*)>;

/// From the variables of our launcher, torchrun, Open MPI, MPICH's Hydra or srun, tried in that order because each can
/// run inside the next. Nothing for a process that was started by hand. Throws an Error if the variables disagree, or
/// are those of another launcher, under which every process would make a run of its own.
std::optional<Placement> findPlacement(const Environment& environment = getenv);

} // namespace ringfire
