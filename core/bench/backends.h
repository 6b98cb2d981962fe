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
};

Probe probe(DeviceKind device);

/// Fills in the plan's defaults for this machine, or throws an Error that says why it cannot run here.
/// `localRanks` is given if someone else has started the ranks.
Plan resolve(Plan plan, std::optional<int> localRanks = {});

/// As in PyTorch, the device picks the backend: NCCL for CUDA, Gloo for the CPU.
std::unique_ptr<Backend> connect(const Membership& membership);

// Each backend's own library defines these, or else its absent.cpp does.
Probe probeGloo();
std::unique_ptr<Backend> connectGloo(const Membership& membership);
Probe probeNccl();
std::unique_ptr<Backend> connectNccl(const Membership& membership);

} // namespace ringfire::bench
