#pragma once

#include <map>
#include <string>

namespace ringfire::bench {

struct HostFacts {
    std::string name;
    std::string slurmName; ///< empty outside Slurm
    std::string system;
    std::string machine; ///< tells apart hosts of one name
    std::string network; ///< the same for processes that reach each other over loopback
};

HostFacts thisHost();

/// The variables that bear on communication. The rest of the environment can hold secrets.
std::map<std::string, std::string> communicationSettings();

} // namespace ringfire::bench
