// Finding GPUs, and setting NCCL up for them.

#include "core/base/text.h"
#include "core/bench/backends.h"
#include "core/bench/nccl/nccl_backend.h"

#include <dlfcn.h>
#include <fstream>

namespace ringfire::bench {
namespace {

std::string whyNoGpu(cudaError_t result)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        return "there is no NVIDIA driver";
    if (result == cudaErrorInsufficientDriver)
        return fmt::format(
            "the NVIDIA driver is for CUDA {}.{}, and this build needs {}. Update it, or build with an older toolkit",
            driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (result == cudaErrorNoDevice || result == cudaSuccess)
        return std::getenv("CUDA_VISIBLE_DEVICES") ? "no GPU is visible. Check CUDA_VISIBLE_DEVICES"
                                                   : "there is no GPU";
    return fmt::format("CUDA does not start: {}", cudaGetErrorString(result));
}

/// NCCL's files do not override the environment, so what we put there would override them.
bool isInNcclConfiguration(const std::string& name)
{
    const char* named = std::getenv("NCCL_CONF_FILE");
    const char* home = std::getenv("HOME");
    for (const std::string& path :
         {named ? named : fmt::format("{}/.nccl.conf", home ? home : ""), std::string("/etc/nccl.conf")}) {
        std::ifstream file(path);
        for (std::string line; std::getline(file, line);) {
            if (line.starts_with(name + '='))
                return true;
        }
    }
    return false;
}

/// What the user has set stays.
void setUpEnvironment(const Membership& membership, const NcclApi& api)
{
    const auto suggest = [](const char* name, const std::string& value) {
        if (!isInNcclConfiguration(name))
            setenv(name, value.c_str(), 0);
    };
    if (membership.isLoopback)
        suggest("NCCL_SOCKET_IFNAME", "lo");
    if (membership.plan.concurrent > 1 && NcclBackend::canOverlap(api))
        suggest("NCCL_LAUNCH_ORDER_IMPLICIT", "1");
    if (!membership.plan.shareGpus)
        return;
    // NCCL refuses two ranks on one GPU of one host, so each claims a host of its own.
    setenv("NCCL_HOSTID", fmt::format("ringfire-rank-{}", membership.globalRank).c_str(), 1);
    suggest("NCCL_NET", "Socket");
    suggest("NCCL_P2P_DISABLE", "1");
    suggest("NCCL_SHM_DISABLE", "1");
}

} // namespace

std::string busIdOf(const cudaDeviceProp& properties)
{
    return fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID, properties.pciDeviceID);
}

std::string describeLink(const std::string& busId)
{
    // NVML comes with the driver, and its header with no toolkit that we ask for. 0 means success.
    constexpr unsigned kMostNvLinks = 36;
    void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    const auto call = [&](const char* name, auto... arguments) {
        const auto function =
            library ? reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(library, name)) : nullptr;
        return function && function(arguments...) == 0;
    };
    void* gpu = nullptr;
    if (!call("nvmlInit_v2"))
        return {};
    std::vector<std::string> parts;
    if (call("nvmlDeviceGetHandleByPciBusId_v2", busId.c_str(), &gpu)) {
        unsigned active = 0;
        for (unsigned link = 0, enabled = 0; link < kMostNvLinks; ++link)
            active += call("nvmlDeviceGetNvLinkState", gpu, link, &enabled) && enabled == 1 ? 1 : 0;
        if (active > 0)
            parts.push_back(fmt::format("NVLink x{}", active));
        // An idle GPU lowers its current generation to save power.
        if (unsigned generation = 0, width = 0; call("nvmlDeviceGetMaxPcieLinkGeneration", gpu, &generation)
            && call("nvmlDeviceGetCurrPcieLinkWidth", gpu, &width))
            parts.push_back(fmt::format("PCIe {}.0 x{}", generation, width));
    }
    call("nvmlShutdown");
    return join(parts, ", ");
}

Probe probeNccl()
{
    Probe found{DeviceKind::Cuda, "nccl"};
    std::vector<std::string> faults;
    int count = 0; // without a driver, CUDA leaves it unwritten
    if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess || count == 0) {
        faults.push_back(whyNoGpu(result));
        count = 0;
    }
    try {
        for (int device = 0; device < count; ++device) {
            cudaDeviceProp properties{};
            checkCuda(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
            found.devices.push_back(fmt::format(
                "{}, {}", properties.name, formatWeight(static_cast<Bytes>(properties.totalGlobalMem), Unit::Size)));
            found.gpus.push_back({properties.name, busIdOf(properties), static_cast<Bytes>(properties.totalGlobalMem)});
        }
        const NcclApi api = loadNccl();
        found.version = api.versionText();
        found.ncclVersion = api.version;
    } catch (const Error& error) {
        faults.emplace_back(error.what());
    }
    found.fault = join(faults, "; and ");
    return found;
}

std::unique_ptr<Backend> connectNccl(const Membership& membership)
{
    const NcclApi api = loadNccl();
    setUpEnvironment(membership, api);
    return std::make_unique<NcclBackend>(membership, api);
}

} // namespace ringfire::bench
