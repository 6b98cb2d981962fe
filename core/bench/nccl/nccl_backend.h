#pragma once

#include "core/bench/nccl/communicators.h"
#include "core/bench/nccl/cuda_handles.h"

namespace ringfire::bench {

/// One GPU of one rank, with a stream, buffers and a ring for each communicator.
class NcclBackend final : public Backend {
public:
    /// NCCL's settings must be in the environment by now.
    NcclBackend(const Membership& membership, const NcclApi& api);

    void describe(Run& run) const override;
    [[nodiscard]] bool tracesForFree() const override { return false; }
    [[nodiscard]] Nanos firstUseAllowance() const override { return kTimeToSetUp; }
    void checkRoom(std::size_t areaBytes) const override;
    void allocate(std::size_t areaBytes) override;
    void write(int communicator, std::size_t offset, std::span<const std::byte> bytes) override;
    void read(int communicator, std::size_t offset, std::span<std::byte> bytes) override;
    std::vector<StampRing> rings() override;
    ClockPair readClocks() override;
    std::unique_ptr<Batch> prepare(const Schedule& schedule) override;
    void close() override;

    /// Before 2.26, communicators that overlap can deadlock, so they take turns on one stream.
    static bool canOverlap(const NcclApi& api) { return api.version >= 22600; }

private:
    struct Ring {
        PinnedMemory memory;
        std::uint64_t* onDevice = nullptr;

        Ring();
        [[nodiscard]] StampRing view() const
        {
            return StampRing({static_cast<std::uint64_t*>(memory.get()), kRingSlots});
        }
    };
    struct Lane {
        cudaStream_t stream = nullptr;
        cudaStream_t stampStream = nullptr;
        Ring ring;
        std::shared_ptr<void> areas;
    };
    class NcclBatch;

    cudaStream_t newStream();
    [[nodiscard]] std::shared_ptr<void> newBuffer(std::size_t bytes) const;
    /// Makes `waiter` wait for all that is now on `stream`. Under capture this is an edge of the graph.
    void order(cudaStream_t stream, cudaStream_t waiter) const;
    void await(cudaStream_t stream) const;
    [[nodiscard]] cudaStream_t mainStream() const { return m_lanes[0].stream; }
    [[nodiscard]] std::byte* areas(std::size_t lane) const
    {
        return static_cast<std::byte*>(m_lanes[lane].areas.get());
    }

    const Membership& m_membership;
    NcclApi m_api;
    int m_device;
    std::vector<CudaStream> m_streams;
    CudaEvent m_event;
    std::vector<Lane> m_lanes;
    std::size_t m_areaBytes = 0;
    GpuMemory m_replayCounts; ///< one for each stamp of a replay
    Ring m_clockRing;
    GpuMemory m_clockCount;
    std::uint64_t m_clockReadings = 0;
    Nanos m_timerStep = 0;
    /// Last, and so destroyed first: freeing memory waits for kernels that only an abort can end.
    Communicators m_communicators;
};

/// "0000:9a:00.0".
std::string busIdOf(const cudaDeviceProp& properties);
/// "NVLink x18, PCIe 5.0 x16", as far as the driver's management library says.
std::string describeLink(const std::string& busId);

} // namespace ringfire::bench
