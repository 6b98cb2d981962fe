#include "core/pack/launcher_task.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <unistd.h>

#include <array>

namespace ringfire {
namespace {

struct TaskVariables {
    const char* number;
    const char* count;
    const char* localNumber;
    const char* localCount;
    const char* nodes;
};

// The innermost launcher first: torchrun and mpirun may themselves run under srun. A batch script has SLURM_PROCID too,
// but only a step has its number of tasks.
constexpr std::array<TaskVariables, 4> kTaskVariables{{
    {"RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "GROUP_WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
     "OMPI_MCA_orte_num_nodes"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", nullptr},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", nullptr, "SLURM_STEP_NUM_NODES"},
}};

std::optional<std::size_t> countInVariable(const char* variable)
{
    const char* text = variable ? std::getenv(variable) : nullptr;
    if (!text)
        return std::nullopt;
    const std::optional<std::size_t> count = parseInteger<std::size_t>(text);
    if (!count)
        throw Error(fmt::format("{} is \"{}\", which is no rank or count", variable, printable(text)));
    return count;
}

/// Slurm lists them for all nodes, as in "2(x3),1".
std::optional<std::size_t> slurmTasksOnThisNode()
{
    static const RE2 kItem(R"((\d+)(?:\(x(\d+)\))?)");
    const char* list = std::getenv("SLURM_STEP_TASKS_PER_NODE");
    const std::optional<std::size_t> node = countInVariable("SLURM_NODEID");
    std::size_t nodesListed = 0;
    for (const std::string_view item : split(list && node ? list : "", ',')) {
        std::size_t tasks = 0;
        std::string repeats;
        if (!RE2::FullMatch(std::string(item), kItem, &tasks, &repeats))
            break;
        nodesListed += parseInteger<std::size_t>(repeats).value_or(1);
        if (node < nodesListed)
            return tasks;
    }
    return std::nullopt;
}

} // namespace

std::string nameOfThisHost()
{
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    return host.data();
}

std::optional<LauncherTask> findLauncherTask()
{
    std::optional<LauncherTask> alone;
    for (const TaskVariables& variables : kTaskVariables) {
        if (!std::getenv(variables.number) || !std::getenv(variables.count) || !std::getenv(variables.localNumber))
            continue;
        const bool isSlurm = &variables == &kTaskVariables.back();
        const std::optional<std::size_t> localCount =
            isSlurm ? slurmTasksOnThisNode() : countInVariable(variables.localCount);
        const char* slurmNode = isSlurm ? std::getenv("SLURMD_NODENAME") : nullptr;
        const LauncherTask task{*countInVariable(variables.number),      *countInVariable(variables.count),
                                *countInVariable(variables.localNumber), localCount.value_or(1),
                                countInVariable(variables.nodes),        slurmNode ? slurmNode : nameOfThisHost()};
        if (task.number >= task.count)
            throw Error(
                fmt::format("{} is {}, but {} is only {}", variables.number, task.number, variables.count, task.count));
        // A shell may have kept the variables of one task from long ago.
        if (task.count > 1)
            return task;
        alone = task;
    }
    return alone;
}

} // namespace ringfire
