#include "core/bench/backends.h"

namespace ringfire::bench {

Probe probeNccl()
{
    return {
        DeviceKind::Cuda, "nccl", {}, {}, "this build lacks CUDA or NCCL. docs/benchmark.md says where to get them"};
}

std::unique_ptr<Backend> connectNccl(const Membership&)
{
    throw Error(probeNccl().fault);
}

} // namespace ringfire::bench
