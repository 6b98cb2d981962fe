#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace ringfire {

/// This process among those that srun, mpirun or torchrun started.
struct LauncherTask {
    std::size_t number = 0;
    std::size_t count = 1;
    std::size_t localNumber = 0; ///< on its node
    std::size_t localCount = 1;
    std::optional<std::size_t> nodes; ///< if the launcher says
    std::string node;
};

std::string nameOfThisHost();
/// Nothing without a launcher. Throws an Error if its variables make no sense.
std::optional<LauncherTask> findLauncherTask();

} // namespace ringfire
