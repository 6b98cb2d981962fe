#pragma once

#include "core/bench/backend.h"

namespace ringfire::bench {

/// What one backend finds on this machine.
struct Probe {
    DeviceKind device;
    std::string backend; ///< "nccl"
    std::string version;
    std::vector<std::string> devices;
    std::string fault; ///< why it cannot be used; empty if it can

    struct Gpu {
        std::string name;
        std::string busId;
        Bytes memory = 0;
    };
    std::vector<Gpu> gpus;
    int ncclVersion = 0; ///< 22809 for 2.28.9
};

Probe probe(DeviceKind device);

/// The backend that a plan asks for, with its fault if it cannot run. Only with `mayFallBack` do CPUs stand in for
/// GPUs.
Probe chooseBackend(const Plan& plan, bool mayFallBack);

/// Fills in the plan's defaults for this machine, or throws an Error that says why it cannot run here.
/// `localRanks` is given if someone else has started the ranks.
Plan resolve(Plan plan, const Probe& found, std::optional<int> localRanks = {});

/// As in PyTorch, the device picks the backend: NCCL for CUDA, Gloo for the CPU.
std::unique_ptr<Backend> connect(const Membership& membership);

// Each backend's own library defines these, or else its absent.cpp does.
Probe probeGloo();
std::unique_ptr<Backend> connectGloo(const Membership& membership);
Probe probeNccl();
std::unique_ptr<Backend> connectNccl(const Membership& membership);

} // namespace ringfire::bench
