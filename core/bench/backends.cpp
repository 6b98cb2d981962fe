#include "core/bench/backends.h"

#include "core/bench/runner.h"

#include <fmt/core.h>

namespace ringfire::bench {

Probe probe(DeviceKind device)
{
    return device == DeviceKind::Cuda ? probeNccl() : probeGloo();
}

Plan resolve(Plan plan, std::optional<int> localRanks)
{
    constexpr int kMostLocalRanks = 256;
    if (plan.overhead && plan.device == DeviceKind::Cpu)
        throw Error("--overhead measures stamps inside CUDA graphs, and needs a GPU");
    Probe found = probe(plan.device == DeviceKind::Cpu ? DeviceKind::Cpu : DeviceKind::Cuda);
    if (!found.fault.empty() && plan.device == DeviceKind::Auto && !plan.overhead) {
        const std::string noGpu = found.fault;
        found = probe(DeviceKind::Cpu);
        if (!found.fault.empty())
            throw Error(fmt::format("no backend can run here. nccl: {}. gloo: {}", noGpu, found.fault));
        fmt::print(stderr, "Running on the CPU with Gloo, for NCCL cannot run: {}.\n", noGpu);
    }
    if (!found.fault.empty())
        throw Error(fmt::format("{} cannot run: {}", found.backend, found.fault));

    const bool onGpus = found.device == DeviceKind::Cuda;
    const auto gpus = static_cast<int>(found.devices.size());
    plan.device = found.device;
    plan.ranks = plan.ranks.value_or(onGpus ? gpus : 2);
    plan.replays = plan.replays.value_or(plan.overhead ? 500 : onGpus || plan.perGraph ? 10 : 0);
    // A launcher may show each rank only its own GPU.
    const int here = localRanks.value_or(*plan.ranks);
    if (onGpus && here > gpus && !plan.shareGpus && (!localRanks || gpus > 1))
        throw Error(fmt::format("{} ranks need a GPU each, but this machine shows {}. Ask for fewer, or add "
                                "--share-gpus to check results without meaningful times",
                                here, gpus));
    if (!localRanks && here > kMostLocalRanks)
        throw Error(fmt::format("the limit is {} ranks on one machine", kMostLocalRanks));
    if (plan.overhead && *plan.replays == 0)
        throw Error("--overhead needs at least one replay");
    if (plannedRowCount(plan) == 0)
        throw Error(fmt::format("every size rounds down to nothing on {} ranks. Raise the sizes", *plan.ranks));
    return plan;
}

std::unique_ptr<Backend> connect(const Membership& membership)
{
    return membership.plan.device == DeviceKind::Cuda ? connectNccl(membership) : connectGloo(membership);
}

} // namespace ringfire::bench
