#include "core/bench/nccl/nccl_api.h"

#include "core/base/error.h"

#include <fmt/core.h>

#include <cstdlib>
#include <dlfcn.h>

namespace ringfire::bench {

std::string NcclApi::versionText() const
{
    return fmt::format("{}.{}.{}", version / 10'000, version / 100 % 100, version % 100);
}

NcclApi loadNccl()
{
    void* library = dlopen("libnccl.so.2", RTLD_NOW);
    const std::string cause = library ? "" : dlerror();
    if (!library)
        library = dlopen(RINGFIRE_NCCL_FOLDER "/libnccl.so.2", RTLD_NOW);
    if (!library)
        throw Error(cause + ". Add NCCL's folder, such as PyTorch's nvidia/nccl/lib, to LD_LIBRARY_PATH");
    const auto find = [&]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
        if (!function)
            throw Error(fmt::format("libnccl.so.2 lacks {}. NCCL 2.14 or newer is needed", name));
    };
    NcclApi api;
    decltype(&ncclGetVersion) getVersion = nullptr;
    find(getVersion, "ncclGetVersion");
    getVersion(&api.version);
    find(api.getUniqueId, "ncclGetUniqueId");
    find(api.commInitRankConfig, "ncclCommInitRankConfig");
    find(api.commGetAsyncError, "ncclCommGetAsyncError");
    find(api.commFinalize, "ncclCommFinalize");
    find(api.commDestroy, "ncclCommDestroy");
    find(api.commAbort, "ncclCommAbort");
    find(api.getErrorString, "ncclGetErrorString");
    find(api.getLastError, "ncclGetLastError");
    find(api.groupStart, "ncclGroupStart");
    find(api.groupEnd, "ncclGroupEnd");
    find(api.allReduce, "ncclAllReduce");
    find(api.allGather, "ncclAllGather");
    find(api.reduceScatter, "ncclReduceScatter");
    find(api.broadcast, "ncclBroadcast");
    find(api.reduce, "ncclReduce");
    find(api.send, "ncclSend");
    find(api.recv, "ncclRecv");
    const auto findIfThere = [&]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
    };
    findIfThere(api.memAlloc, "ncclMemAlloc");
    findIfThere(api.memFree, "ncclMemFree");
    findIfThere(api.commRegister, "ncclCommRegister");
    findIfThere(api.commDeregister, "ncclCommDeregister");
    findIfThere(api.windowRegister, "ncclCommWindowRegister");
    findIfThere(api.windowDeregister, "ncclCommWindowDeregister");
    api.setVariable = [](const char* name, const std::string& value) {
        value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
    };
    return api;
}

} // namespace ringfire::bench
