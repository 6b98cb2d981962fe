#include "core/bench/this_host.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace ringfire::bench {

HostFacts thisHost()
{
    utsname system{};
    uname(&system);
    std::string bootId;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> bootId;
    std::error_code unknown;
    const std::string network = std::filesystem::read_symlink("/proc/self/ns/net", unknown);
    const char* slurmName = std::getenv("SLURMD_NODENAME");
    return {system.nodename, slurmName ? slurmName : "",
            fmt::format("{} {} {}", system.sysname, system.release, system.machine), bootId,
            (bootId.empty() ? system.nodename : bootId) + network};
}

std::map<std::string, std::string> communicationSettings()
{
    constexpr std::array kKept{
        "NCCL_", "OFI_NCCL_", "FI_", "UCX_", "GLOO_", "CUDA_VISIBLE_DEVICES=", "CUDA_DEVICE_MAX_CONNECTIONS="};
    constexpr std::array kSecret{"TOKEN", "SECRET", "PASSW", "_KEY", "UUID"};
    std::map<std::string, std::string> settings;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        const std::string_view name = text.substr(0, text.find('='));
        if (std::ranges::any_of(kKept, [&](const char* prefix) { return text.starts_with(prefix); })
            && std::ranges::none_of(kSecret, [&](const char* word) { return contains(name, word); }))
            settings.emplace(name, textAfter(text, "="));
    }
    return settings;
}

} // namespace ringfire::bench
