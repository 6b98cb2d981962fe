#pragma once

#include <nccl.h>

#include <string>

namespace ringfire::bench {

/// The NCCL functions that we call. The library is opened at run time, so that one
/// binary starts on machines without it.
struct NcclApi {
    int version = 0; ///< 22809 for 2.28.9
    decltype(&ncclGetUniqueId) getUniqueId = nullptr;
    decltype(&ncclCommInitRankConfig) commInitRankConfig = nullptr;
    decltype(&ncclCommGetAsyncError) commGetAsyncError = nullptr;
    decltype(&ncclCommFinalize) commFinalize = nullptr;
    decltype(&ncclCommDestroy) commDestroy = nullptr;
    decltype(&ncclCommAbort) commAbort = nullptr;
    decltype(&ncclGetErrorString) getErrorString = nullptr;
    decltype(&ncclGetLastError) getLastError = nullptr;
    decltype(&ncclGroupStart) groupStart = nullptr;
    decltype(&ncclGroupEnd) groupEnd = nullptr;
    decltype(&ncclAllReduce) allReduce = nullptr;
    decltype(&ncclAllGather) allGather = nullptr;
    decltype(&ncclReduceScatter) reduceScatter = nullptr;
    decltype(&ncclBroadcast) broadcast = nullptr;
    decltype(&ncclReduce) reduce = nullptr;
    decltype(&ncclSend) send = nullptr;
    decltype(&ncclRecv) recv = nullptr;

    // These are null in a library that is too old, and their types are spelled out for a header that is.
    ncclResult_t (*memAlloc)(void** memory, std::size_t bytes) = nullptr; ///< the first four since 2.19
    ncclResult_t (*memFree)(void* memory) = nullptr;
    ncclResult_t (*commRegister)(ncclComm_t, void* memory, std::size_t bytes, void** handle) = nullptr;
    ncclResult_t (*commDeregister)(ncclComm_t, void* handle) = nullptr;
    ncclResult_t (*windowRegister)(ncclComm_t, void* memory, std::size_t bytes, void** window,
                                   int flags) = nullptr; ///< 2.27
    ncclResult_t (*windowDeregister)(ncclComm_t, void* window) = nullptr;

    /// Sets one of the variables that NCCL reads when it makes a communicator, or with no value unsets it.
    void (*setVariable)(const char* name, const std::string& value) = nullptr;

    [[nodiscard]] std::string versionText() const;
};

/// Throws an Error that says what is missing.
NcclApi loadNccl();

} // namespace ringfire::bench
