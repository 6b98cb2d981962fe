#include "core/bench/nccl/kernels.h"
#include "core/bench/stamp.h"

namespace ringfire::bench {
namespace {

__device__ std::uint64_t readTimer()
{
    std::uint64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
    return time;
}

// One store that nothing waits for: no atomic, no read from the host, and no fence.
__global__ void ringfireStamp(StampTarget target)
{
    const std::uint64_t time = readTimer();
    const std::uint64_t sequence = std::uint64_t{(*target.replay)++} * target.perReplay + target.boundary;
    static_cast<volatile std::uint64_t*>(target.ring)[sequence % kRingSlots] = packStamp(sequence, time, kRingBits);
}

__global__ void ringfireTimerProbe(std::uint64_t* step)
{
    std::uint64_t least = ~std::uint64_t{0};
    std::uint64_t last = readTimer();
    for (int changes = 0; changes < 64;) {
        if (const std::uint64_t now = readTimer(); now != last) {
            least = now - last < least ? now - last : least;
            last = now;
            ++changes;
        }
    }
    *step = least;
}

} // namespace

cudaError_t launchStamp(cudaStream_t stream, StampTarget target)
{
    void* arguments[]{&target};
    return cudaLaunchKernel(reinterpret_cast<void*>(ringfireStamp), 1, 1, arguments, 0, stream);
}

cudaError_t launchTimerProbe(cudaStream_t stream, std::uint64_t* step)
{
    void* arguments[]{&step};
    return cudaLaunchKernel(reinterpret_cast<void*>(ringfireTimerProbe), 1, 1, arguments, 0, stream);
}

} // namespace ringfire::bench
