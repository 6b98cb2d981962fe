#include "core/bench/backends.h"

#include <fmt/core.h>

#include <utility>

namespace ringfire::bench {
namespace {

std::string_view whatNeedsGpus(const Plan& plan)
{
    if (plan.overhead)
        return "--overhead measures stamps inside CUDA graphs";
    if (!plan.algorithms.empty() || !plan.protocols.empty())
        return "--algo or --proto chooses NCCL's algorithm or protocol";
    if (plan.registration != Registration::None)
        return "-R registers buffers with NCCL";
    return plan.aggregation > 1 ? "-m puts calls into one of NCCL's groups" : "";
}

void resolveForNccl(Plan& plan, const Probe& found)
{
    const auto need = [&](bool isAsked, int version, std::string_view what) {
        if (isAsked && found.ncclVersion < version)
            throw Error(
                fmt::format("{} needs NCCL 2.{} or newer, and this is {}", what, version / 100 % 100, found.version));
    };
    constexpr int kFirstWithAllocator = 21900;
    need(plan.allocator == Allocator::Nccl, kFirstWithAllocator, "--alloc nccl");
    need(plan.registration == Registration::Local, kFirstWithAllocator, "-R 1");
    need(plan.registration == Registration::Symmetric, 22700, "-R 2");
    // Earlier ones take Ring, without a word, in place of what they cannot use.
    need(!plan.algorithms.empty() || !plan.protocols.empty(), 22400, "forcing an algorithm or a protocol");
    for (const auto& [variable, isSwept] :
         {std::pair("NCCL_ALGO", !plan.algorithms.empty()), {"NCCL_PROTO", !plan.protocols.empty()}}) {
        if (isSwept && std::getenv(variable))
            throw Error(fmt::format("{} is set, and the sweep must set it itself. Unset it", variable));
        if (isSwept && plan.registration == Registration::Symmetric)
            throw Error("with -R 2 NCCL has kernels of its own, which --algo and --proto do not choose among");
    }
    if (plan.allocator == Allocator::Auto)
        plan.allocator = found.ncclVersion >= kFirstWithAllocator ? Allocator::Nccl : Allocator::Cuda;
    if (plan.allocator == Allocator::Cuda && plan.registration == Registration::Symmetric)
        throw Error("-R 2 needs buffers from NCCL. Drop --alloc cuda");
}

} // namespace

Probe probe(DeviceKind device)
{
    return device == DeviceKind::Cuda ? probeNccl() : probeGloo();
}

Probe chooseBackend(const Plan& plan, bool mayFallBack)
{
    Probe found = probe(plan.device == DeviceKind::Cpu ? DeviceKind::Cpu : DeviceKind::Cuda);
    if (found.fault.empty())
        return found;
    const std::string fault = std::exchange(found.fault, fmt::format("{} cannot run: {}", found.backend, found.fault));
    if (plan.device != DeviceKind::Auto || !whatNeedsGpus(plan).empty())
        return found;
    if (!mayFallBack) {
        found.fault += ". Under a launcher, CPUs are used only with --device cpu";
        return found;
    }
    found = probe(DeviceKind::Cpu);
    if (found.fault.empty())
        fmt::print(stderr, "Running on the CPU with Gloo, because NCCL cannot run: {}.\n", fault);
    else
        found.fault = fmt::format("no backend can run here. nccl: {}. gloo: {}", fault, found.fault);
    return found;
}

Plan resolve(Plan plan, const Probe& found, std::optional<int> localRanks)
{
    constexpr int kMostLocalRanks = 256;
    if (const std::string_view what = whatNeedsGpus(plan); !what.empty() && found.device == DeviceKind::Cpu)
        throw Error(fmt::format("{}, and needs a GPU", what));
    if (!found.fault.empty())
        throw Error(found.fault);

    const bool onGpus = found.device == DeviceKind::Cuda;
    const auto gpus = static_cast<int>(found.devices.size());
    plan.device = found.device;
    plan.ranks = plan.ranks.value_or(onGpus ? gpus : 2);
    if (!plan.replays) {
        plan.replays = plan.overhead ? 500 : onGpus || plan.perGraph ? 10 : 0;
        if (plan.replays > 0 && !plan.overhead)
            plan.rowSeconds = plan.rowSeconds.value_or(1);
    }
    if (onGpus)
        resolveForNccl(plan, found);
    else
        plan.allocator = Allocator::Auto;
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
    plan.check();
    return plan;
}

std::unique_ptr<Backend> connect(const Membership& membership)
{
    return membership.plan.device == DeviceKind::Cuda ? connectNccl(membership) : connectGloo(membership);
}

} // namespace ringfire::bench
