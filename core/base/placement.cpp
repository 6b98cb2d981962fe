#include "core/base/placement.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ringfire {
namespace {

using Launcher = Placement::Launcher;

struct LauncherVariables {
    Launcher launcher;
    const char* rank;
    const char* ranks;
    const char* localRank;
    const char* localRanks;
    const char* nodes = "";
};

constexpr LauncherVariables kOwnVariables{Launcher::Own, kRankVariable, kRanksVariable, kRankVariable, kRanksVariable};
constexpr LauncherVariables kTorchVariables{Launcher::Script,  "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE",
                                            "GROUP_WORLD_SIZE"};
constexpr LauncherVariables kOpenMpiVariables{Launcher::OpenMpi,
                                              "OMPI_COMM_WORLD_RANK",
                                              "OMPI_COMM_WORLD_SIZE",
                                              "OMPI_COMM_WORLD_LOCAL_RANK",
                                              "OMPI_COMM_WORLD_LOCAL_SIZE",
                                              "OMPI_MCA_orte_num_nodes"};
constexpr LauncherVariables kHydraVariables{Launcher::Hydra, "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID",
                                            "MPI_LOCALNRANKS"};
// A batch script has SLURM_PROCID too; only a step, which srun starts, has its number of tasks.
constexpr LauncherVariables kSlurmVariables{
    Launcher::Slurm,       "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE",
    "SLURM_STEP_NUM_NODES"};

/// Of launchers that we do not know. srun can set the first two as well.
constexpr std::array kForeignRankVariables{"PMI_RANK",    "PMIX_RANK",         "PMI_ID",
                                           "PALS_RANKID", "FLUX_TASK_RANK",    "MV2_COMM_WORLD_RANK",
                                           "ALPS_APP_PE", "JSM_NAMESPACE_RANK"};

class LaunchVariables {
public:
    explicit LaunchVariables(const Environment& environment)
        : m_environment(environment)
    {
    }

    [[nodiscard]] std::string text(const char* variable) const
    {
        const char* value = m_environment(variable);
        return value ? value : "";
    }

    [[nodiscard]] std::optional<int> number(const char* variable) const
    {
        const std::string value = text(variable);
        const auto parsed = parseInteger<int>(value);
        if (!value.empty() && !(parsed >= 0))
            throw Error(fmt::format("{} is \"{}\", which is not a rank or a count", variable, printable(value)));
        return parsed;
    }

    [[nodiscard]] std::optional<Placement> read(const LauncherVariables& names) const
    {
        if (text(names.rank).empty() || text(names.ranks).empty() || text(names.localRank).empty())
            return std::nullopt;
        Placement place{*number(names.rank), *number(names.ranks), *number(names.localRank)};
        if (place.rank >= place.ranks)
            throw Error(fmt::format("{} is {}, but {} is only {}", names.rank, place.rank, names.ranks, place.ranks));
        const auto localRanks = names.launcher == Launcher::Slurm
            ? tasksOnNode(text(names.localRanks), number("SLURM_NODEID").value_or(-1))
            : number(names.localRanks);
        place.localRanks = localRanks.value_or(place.localRank + 1);
        place.knowsLocalRanks = localRanks.has_value();
        place.nodes = number(names.nodes);
        place.launcher = names.launcher;
        place.rankVariable = names.rank;
        place.ranksVariable = names.ranks;
        addJob(place);
        return place;
    }

private:
    void addJob(Placement& place) const
    {
        switch (place.launcher) {
        case Launcher::Own: place.job = text(kJobVariable); break;
        case Launcher::Torchrun:
        case Launcher::Script:
            place.launcher = text("TORCHELASTIC_RUN_ID").empty() ? Launcher::Script : Launcher::Torchrun;
            place.job = text("TORCHELASTIC_RUN_ID") + text("MASTER_PORT");
            place.firstHost = text("MASTER_ADDR");
            break;
        case Launcher::OpenMpi: {
            place.job = text("PMIX_NAMESPACE") + text("OMPI_MCA_orte_precondition_transports");
            // "778502144.0;tcp://10.0.0.1,10.1.0.1:39951" is where mpirun is, and rank 0 need not be there.
            const std::string mpirun = text("OMPI_MCA_orte_hnp_uri");
            const std::string_view addresses = textAfter(mpirun, "tcp://");
            if (place.rank > 0 || mpirun == text("OMPI_MCA_orte_local_daemon_uri"))
                place.firstHost = addresses.substr(0, addresses.find(':'));
            // Version 5 says it only in the namespace: "prterun-HOST-PID@1".
            if (const std::string name(textAfter(text("PMIX_NAMESPACE"), "prterun-")); mpirun.empty())
                place.firstHost = name.substr(0, name.rfind('-'));
            break;
        }
        case Launcher::Hydra: break; // It says more only when asked.
        case Launcher::Slurm:
            if (!text("SLURM_JOB_ID").empty())
                place.job = text("SLURM_JOB_ID") + '.' + text("SLURM_STEP_ID");
            place.firstHost = firstNodeOf(text("SLURM_STEP_NODELIST"));
            break;
        }
    }

    const Environment& m_environment;
};

bool isSamePlace(const Placement& a, const Placement& b)
{
    return a.rank == b.rank && a.ranks == b.ranks;
}

[[noreturn]] void refuseDisagreement(const Placement& a, const Placement& b)
{
    throw Error(fmt::format("two launchers disagree: {} and {} say rank {} of {}, but {} and {} say rank {} of {}. "
                            "Unset those that are left over",
                            a.rankVariable, a.ranksVariable, a.rank, a.ranks, b.rankVariable, b.ranksVariable, b.rank,
                            b.ranks));
}

void refuseForeignLaunchers(const LaunchVariables& variables, const std::optional<Placement>& place)
{
    const Placement own = place.value_or(Placement());
    const auto refuse = [](std::string_view variable) {
        throw Error(fmt::format("{} is set by a launcher that Ringfire does not understand. Use torchrun, mpirun "
                                "or srun, or give each process RANK, WORLD_SIZE, LOCAL_RANK, MASTER_ADDR and "
                                "MASTER_PORT. For a run on this machine alone, unset it",
                                variable));
    };
    for (const char* variable : kForeignRankVariables) {
        if (const auto rank = variables.number(variable); rank && (!place || *rank != own.rank))
            refuse(variable);
    }
    if (variables.number("PMI_SIZE") > own.ranks)
        refuse("PMI_SIZE");
    if (variables.number("RANK") && variables.number("WORLD_SIZE") > own.ranks)
        refuse("RANK, without LOCAL_RANK,");
}

} // namespace

std::string firstNodeOf(std::string_view list)
{
    std::string name;
    while (!list.empty() && list[0] != ',') {
        const std::size_t length = list[0] == '[' ? list.find(']') : 0;
        if (length == std::string_view::npos)
            return {};
        name += length == 0 ? list.substr(0, 1) : list.substr(1, list.find_first_of(",-]") - 1);
        list.remove_prefix(length + 1);
    }
    const bool isName = std::ranges::all_of(name, isHostCharacter);
    return isName && !name.starts_with('-') ? name : "";
}

std::optional<int> tasksOnNode(std::string_view counts, int node)
{
    for (const std::string_view entry : split(counts, ',')) {
        const std::string_view repeat = textAfter(entry, "(x");
        const auto tasks = parseInteger<int>(entry.substr(0, entry.find('(')));
        const auto nodes = repeat.empty() ? 1 : parseInteger<int>(repeat.substr(0, repeat.size() - 1));
        if (!(tasks > 0) || !(nodes > 0) || node < 0)
            return std::nullopt;
        if (node < *nodes)
            return tasks;
        node -= *nodes;
    }
    return std::nullopt;
}

std::optional<Placement> findPlacement(const Environment& environment)
{
    const LaunchVariables variables(environment);
    if (auto own = variables.read(kOwnVariables); own && !own->job.empty())
        return own;
    auto script = variables.read(kTorchVariables);
    const auto openMpi = variables.read(kOpenMpiVariables);
    const auto hydra = variables.read(kHydraVariables);
    const auto& mpi = openMpi ? openMpi : hydra;
    if (script && script->launcher == Launcher::Torchrun && (!mpi || script->ranks >= mpi->ranks))
        return script;
    if (openMpi && hydra && !isSamePlace(*openMpi, *hydra))
        refuseDisagreement(*openMpi, *hydra);
    auto outer = openMpi ? openMpi : hydra ? hydra : variables.read(kSlurmVariables);
    // A script that the outer launcher started may start more ranks, but not fewer.
    if (script && (!outer || script->ranks > outer->ranks))
        return script;
    if (script && !isSamePlace(*script, *outer))
        refuseDisagreement(*script, *outer);
    if (!openMpi && !hydra)
        refuseForeignLaunchers(variables, outer);
    return outer;
}

} // namespace ringfire
