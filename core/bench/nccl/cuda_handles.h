#pragma once

#include "core/base/error.h"

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <memory>

namespace ringfire::bench {

inline void checkCuda(cudaError_t result, const char* call)
{
    if (result != cudaSuccess)
        throw Error(fmt::format("{} failed: {}", call, cudaGetErrorString(result)));
}

template <auto Release>
struct CudaReleaser {
    void operator()(auto* handle) const { Release(handle); }
};

using CudaStream = std::unique_ptr<CUstream_st, CudaReleaser<cudaStreamDestroy>>;
using CudaEvent = std::unique_ptr<CUevent_st, CudaReleaser<cudaEventDestroy>>;
using CudaGraph = std::unique_ptr<CUgraph_st, CudaReleaser<cudaGraphDestroy>>;
using CudaGraphExec = std::unique_ptr<CUgraphExec_st, CudaReleaser<cudaGraphExecDestroy>>;
using GpuMemory = std::unique_ptr<void, CudaReleaser<cudaFree>>;
using PinnedMemory = std::unique_ptr<void, CudaReleaser<cudaFreeHost>>;

/// Calls a function whose first argument receives a handle, and owns that.
template <typename Handle, typename Make, typename... Arguments>
Handle makeHandle(const char* call, Make make, Arguments... arguments)
{
    typename Handle::pointer handle = nullptr;
    checkCuda(make(&handle, arguments...), call);
    return Handle(handle);
}

} // namespace ringfire::bench
