#include "core/bench/nccl/nccl_backend.h"

#include "core/bench/nccl/kernels.h"
#include "core/bench/watch.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace ringfire::bench {
namespace {

int chooseDevice(int localRank)
{
    int count = 0;
    checkCuda(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
    const int device = localRank % std::max(count, 1);
    checkCuda(cudaSetDevice(device), "cudaSetDevice");
    return device;
}

/// NCCL takes for granted that it can reach the other GPUs of its host.
std::string hintAtHiddenGpus(const Membership& membership)
{
    int count = 0;
    checkCuda(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
    if (count > 1 || membership.localRanks == 1 || membership.plan.shareGpus)
        return {};
    return " (This rank sees one GPU and shares its host. Under Slurm, use --gpus-per-node instead of --gpus-per-task, "
           "or "
           "add --gres-flags=allow-task-sharing)";
}

GpuMemory deviceMemory(std::size_t bytes)
{
    return makeHandle<GpuMemory>("cudaMalloc", [&](void** memory) { return cudaMalloc(memory, bytes); });
}

std::string cudaVersionText(cudaError_t (*ask)(int*))
{
    int version = 0;
    checkCuda(ask(&version), "asking for CUDA's version");
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

} // namespace

class NcclBackend::NcclBatch final : public Batch {
public:
    NcclBatch(NcclBackend& backend, const Schedule& schedule)
        : m_backend(backend)
        , m_schedule(schedule)
        , m_stamps(static_cast<std::uint32_t>(schedule.perReplay) + 1)
    {
        if (schedule.captured)
            capture();
    }

    void rewind() override
    {
        for (const Lane& lane : m_backend.m_lanes)
            lane.ring.view().clear();
        checkCuda(cudaMemsetAsync(m_backend.m_replayCounts.get(), 0,
                                  m_stamps * m_backend.m_lanes.size() * sizeof(std::uint32_t), m_backend.mainStream()),
                  "cudaMemsetAsync");
        m_backend.await(m_backend.mainStream());
    }

    void run(int replays) override
    {
        for (int replay = 0; replay < replays; ++replay) {
            if (m_exec)
                checkCuda(cudaGraphLaunch(m_exec.get(), m_backend.mainStream()), "cudaGraphLaunch");
            else
                enqueueReplay();
        }
        m_backend.await(m_backend.mainStream());
    }

private:
    void capture()
    {
        // In the global mode, NCCL's own threads would void the capture by allocating.
        checkCuda(cudaStreamBeginCapture(m_backend.mainStream(), cudaStreamCaptureModeThreadLocal),
                  "cudaStreamBeginCapture");
        std::exception_ptr failure;
        try {
            enqueueReplay();
        } catch (...) {
            failure = std::current_exception();
        }
        cudaGraph_t graph = nullptr;
        const cudaError_t ended = cudaStreamEndCapture(m_backend.mainStream(), &graph);
        m_graph.reset(graph);
        if (failure)
            std::rethrow_exception(failure);
        checkCuda(ended, "cudaStreamEndCapture");
        m_exec = makeHandle<CudaGraphExec>("cudaGraphInstantiate", cudaGraphInstantiateWithFlags, graph, 0);
    }

    /// Every rank issues in the same order from one thread, as communicators that overlap require.
    void enqueueReplay()
    {
        const std::vector<Lane>& lanes = m_backend.m_lanes;
        for (const Lane& lane : lanes)
            m_backend.order(m_backend.mainStream(), lane.stream);
        for (std::size_t lane = 0; lane < lanes.size(); ++lane)
            stamp(lane, 0);
        for (std::uint32_t i = 0; i + 1 < m_stamps; ++i) {
            for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
                enqueueCalls(lane, i);
                stamp(lane, i + 1);
            }
        }
        for (const Lane& lane : lanes) {
            if (m_schedule.traced && isForked(1))
                m_backend.order(lane.stampStream, m_backend.mainStream());
            m_backend.order(lane.stream, m_backend.mainStream());
        }
    }

    void enqueueCalls(std::size_t lane, std::size_t iteration)
    {
        Communicators& communicators = m_backend.m_communicators;
        const auto calls = static_cast<std::size_t>(m_schedule.aggregation);
        if (calls > 1)
            communicators.beginGroup();
        for (std::size_t i = 0; i < calls; ++i) {
            const auto [send, receive] = m_schedule.call.offsets(m_backend.m_areaBytes, iteration * calls + i);
            communicators.enqueue(lane, m_schedule.call, m_backend.areas(lane) + send, m_backend.areas(lane) + receive,
                                  m_backend.m_lanes[lane].stream);
        }
        if (calls > 1)
            communicators.endGroup(lane);
    }

    /// Inner stamps run beside the next collective. The outer two gain nothing by that, for the next replay
    /// waits for them either way; nor do eager ones, whose cost is that of their launch.
    [[nodiscard]] bool isForked(std::uint32_t boundary) const
    {
        return m_schedule.captured && !m_backend.m_membership.plan.stampsInLine && boundary > 0
            && boundary + 1 < m_stamps;
    }

    void stamp(std::size_t index, std::uint32_t boundary) const
    {
        if (!m_schedule.traced)
            return;
        const Lane& lane = m_backend.m_lanes[index];
        cudaStream_t stream = isForked(boundary) ? lane.stampStream : lane.stream;
        m_backend.order(lane.stream, stream);
        auto* counts = static_cast<std::uint32_t*>(m_backend.m_replayCounts.get());
        checkCuda(launchStamp(stream, {lane.ring.onDevice, counts + index * m_stamps + boundary, boundary, m_stamps}),
                  "the launch of a stamp");
    }

    NcclBackend& m_backend;
    Schedule m_schedule;
    std::uint32_t m_stamps; ///< of one replay on one communicator
    CudaGraph m_graph;
    CudaGraphExec m_exec;
};

NcclBackend::Ring::Ring()
    : memory(makeHandle<PinnedMemory>("cudaHostAlloc", [](void** slots) {
        return cudaHostAlloc(slots, kRingSlots * sizeof(std::uint64_t), cudaHostAllocMapped);
    }))
{
    void* mapped = nullptr;
    checkCuda(cudaHostGetDevicePointer(&mapped, memory.get(), 0), "cudaHostGetDevicePointer");
    onDevice = static_cast<std::uint64_t*>(mapped);
    view().clear();
}

NcclBackend::NcclBackend(const Membership& membership, const NcclApi& api)
    : m_membership(membership)
    , m_api(api)
    , m_device(chooseDevice(membership.localRank))
    , m_event(makeHandle<CudaEvent>("cudaEventCreate", cudaEventCreateWithFlags, cudaEventDisableTiming))
    , m_lanes(static_cast<std::size_t>(membership.plan.concurrent))
    , m_clockCount(deviceMemory(sizeof(std::uint32_t)))
    , m_communicators(api, membership, hintAtHiddenGpus(membership))
{
    for (Lane& lane : m_lanes) {
        lane.stream = &lane == m_lanes.data() || canOverlap(api) ? newStream() : mainStream();
        lane.stampStream = newStream();
    }
    // Batches take turns with these. Memory of their own would have to be freed, which hangs if they have.
    const Plan& plan = membership.plan;
    const int mostPerReplay =
        std::max({plan.iterations, plan.warmup, plan.perGraph.value_or(0), kMostPerOverheadGraph});
    m_replayCounts = deviceMemory(static_cast<std::size_t>(mostPerReplay + 1) * m_lanes.size() * sizeof(std::uint32_t));

    // This also loads both kernels, which could deadlock if left until a collective is spinning.
    checkCuda(cudaMemsetAsync(m_clockCount.get(), 0, sizeof(std::uint32_t), mainStream()), "cudaMemsetAsync");
    checkCuda(launchTimerProbe(mainStream(), m_clockRing.onDevice), "the launch of the timer's probe");
    await(mainStream());
    m_timerStep = static_cast<Nanos>(std::exchange(*static_cast<std::uint64_t*>(m_clockRing.memory.get()), 0));
    NcclBackend::readClocks();
    for (std::size_t i = 0; i < m_lanes.size(); ++i)
        m_communicators.add();
}

cudaStream_t NcclBackend::newStream()
{
    return m_streams
        .emplace_back(makeHandle<CudaStream>("cudaStreamCreate", cudaStreamCreateWithFlags, cudaStreamNonBlocking))
        .get();
}

void NcclBackend::order(cudaStream_t stream, cudaStream_t waiter) const
{
    if (stream == waiter)
        return;
    checkCuda(cudaEventRecord(m_event.get(), stream), "cudaEventRecord");
    checkCuda(cudaStreamWaitEvent(waiter, m_event.get(), 0), "cudaStreamWaitEvent");
}

/// A plain synchronise would never return if a peer has died.
void NcclBackend::await(cudaStream_t stream) const
{
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(stream)) == cudaErrorNotReady) {
        m_communicators.checkHealth();
        m_membership.progress.throwIfCancelled();
        std::this_thread::yield();
    }
    checkCuda(state, "work on the GPU");
}

void NcclBackend::describe(Run& run) const
{
    cudaDeviceProp properties{};
    checkCuda(cudaGetDeviceProperties(&properties, m_device), "cudaGetDeviceProperties");
    RunDevice& device = run.devices[0];
    device.name = properties.name;
    device.link = describeLink(busIdOf(properties));
    device.timerStep = m_timerStep;
    run.versions["nccl"] = m_api.versionText();
    run.versions["cuda runtime"] = cudaVersionText(cudaRuntimeGetVersion);
    run.versions["cuda driver"] = cudaVersionText(cudaDriverGetVersion);

    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (m_membership.link.ranks() == 1)
        run.notes.emplace_back(
            "With one rank nothing is communicated: out of place is a copy, and in place is no work.");
    else if (m_membership.plan.shareGpus)
        run.notes.emplace_back(
            "Ranks may share a GPU and talk through sockets. The times say nothing about a real link.");
    if (m_lanes.size() > 1 && !canOverlap(m_api))
        run.notes.emplace_back(
            "Communicators cannot overlap safely before NCCL 2.26, so they took turns on one stream.");
    else if (const char* order = std::getenv("NCCL_LAUNCH_ORDER_IMPLICIT");
             m_lanes.size() > 1 && order && *order == '0')
        run.notes.emplace_back("With NCCL_LAUNCH_ORDER_IMPLICIT=0, communicators that overlap can deadlock.");
    else if (m_lanes.size() > 1 && driver < 12030)
        run.notes.emplace_back("With a driver older than CUDA 12.3, communicators take turns.");
    else if (m_lanes.size() > 1 && driver < 12090)
        run.notes.emplace_back("With a driver older than CUDA 12.9, communicators take turns inside a graph.");
}

void NcclBackend::checkRoom(std::size_t areaBytes) const
{
    std::size_t free = 0;
    std::size_t total = 0;
    checkCuda(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    if (const std::size_t wanted = 2 * areaBytes * m_lanes.size(); wanted > free)
        throw Error(fmt::format("the largest size does not fit: it needs {}, and GPU {} has {} free. Lower it",
                                formatWeight(static_cast<Bytes>(wanted), Unit::Size), m_device,
                                formatWeight(static_cast<Bytes>(free), Unit::Size)));
}

std::shared_ptr<void> NcclBackend::newBuffer(std::size_t bytes) const
{
    if (m_membership.plan.allocator != Allocator::Nccl)
        return deviceMemory(bytes);
    void* memory = nullptr;
    if (const ncclResult_t result = m_api.memAlloc(&memory, bytes); result != ncclSuccess)
        throw Error(fmt::format("ncclMemAlloc failed: {}. --alloc cuda does without it", m_api.getErrorString(result)));
    return {memory, m_api.memFree};
}

void NcclBackend::allocate(std::size_t areaBytes)
{
    for (Lane& lane : m_lanes) {
        lane.areas = newBuffer(2 * areaBytes);
        checkCuda(cudaMemsetAsync(lane.areas.get(), 0, 2 * areaBytes, mainStream()), "cudaMemsetAsync");
    }
    await(mainStream());
    for (std::size_t lane = 0; lane < m_lanes.size(); ++lane)
        m_communicators.registerBuffer(lane, areas(lane), 2 * areaBytes);
    m_areaBytes = areaBytes;
}

void NcclBackend::write(int communicator, std::size_t offset, std::span<const std::byte> bytes)
{
    checkCuda(cudaMemcpyAsync(areas(static_cast<std::size_t>(communicator)) + offset, bytes.data(), bytes.size(),
                              cudaMemcpyHostToDevice, mainStream()),
              "a copy to the GPU");
    await(mainStream());
}

void NcclBackend::read(int communicator, std::size_t offset, std::span<std::byte> bytes)
{
    checkCuda(cudaMemcpyAsync(bytes.data(), areas(static_cast<std::size_t>(communicator)) + offset, bytes.size(),
                              cudaMemcpyDeviceToHost, mainStream()),
              "a copy from the GPU");
    await(mainStream());
}

std::vector<StampRing> NcclBackend::rings()
{
    std::vector<StampRing> all;
    all.reserve(m_lanes.size());
    for (const Lane& lane : m_lanes)
        all.push_back(lane.ring.view());
    return all;
}

/// Brackets a stamp between two readings of the host's clock, and keeps the tightest of several tries.
ClockPair NcclBackend::readClocks()
{
    ClockPair best;
    Nanos tightest = INT64_MAX;
    for (int attempt = 0; attempt < 8; ++attempt) {
        const Nanos before = epochNow();
        checkCuda(
            launchStamp(mainStream(), {m_clockRing.onDevice, static_cast<std::uint32_t*>(m_clockCount.get()), 0, 1}),
            "the launch of a stamp");
        await(mainStream());
        const Nanos width = epochNow() - before;
        const StampRing::Reading reading = m_clockRing.view().read(m_clockReadings++);
        if (reading.state != StampRing::Reading::State::Valid)
            throw Error("a stamp that the GPU wrote did not reach the host");
        if (width < tightest) {
            tightest = width;
            best = {reading.time, before + width / 2};
        }
    }
    return best;
}

std::unique_ptr<Batch> NcclBackend::prepare(const Schedule& schedule)
{
    return std::make_unique<NcclBatch>(*this, schedule);
}

void NcclBackend::close()
{
    m_communicators.close();
}

} // namespace ringfire::bench
