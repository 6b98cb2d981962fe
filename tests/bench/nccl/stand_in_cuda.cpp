#include "core/base/text.h"
#include "core/bench/nccl/kernels.h"
#include "core/bench/watch.h"
#include "tests/bench/nccl/stand_in.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <ranges>

namespace ringfire::test::stand_in {

struct Work {
    std::function<bool()> step;
    std::vector<std::shared_ptr<Work>> after;
    bool done = false;
};
using Works = std::vector<std::shared_ptr<Work>>;

} // namespace ringfire::test::stand_in

using namespace ringfire;
using namespace ringfire::test::stand_in;

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
struct CUgraph_st {
    Works nodes;
    std::vector<std::shared_ptr<void>> owners;
};
struct CUgraphExec_st : CUgraph_st {};
struct CUstream_st {
    Works tail;
    Works tailBeforeCapture;
};
struct CUevent_st {
    Works tail;
    bool captured = false;
};
// NOLINTEND(readability-identifier-naming)

namespace {

struct Gpu {
    int device = -1;
    Works pending;
    std::map<const std::byte*, std::vector<std::byte>> memory;
    std::optional<CUgraph_st> capture;
    std::vector<cudaStream_t> capturing; ///< its origin first
};
thread_local Gpu gpu;

cudaError_t refuse(const std::string& what)
{
    world().forbid(what);
    return cudaErrorStreamCaptureUnsupported;
}

bool inCapture(cudaStream_t stream)
{
    return std::ranges::count(gpu.capturing, stream) > 0;
}

bool allDone(const Works& works)
{
    return std::ranges::all_of(works, [](const auto& work) { return work->done; });
}

void pump()
{
    for (bool moved = true; moved;) {
        moved = false;
        for (const auto& work : std::views::reverse(gpu.pending)) {
            if (allDone(work->after) && work->step()) {
                *work = {{}, {}, true};
                moved = true;
            }
        }
        std::erase_if(gpu.pending, [](const auto& work) { return work->done; });
    }
}

template <typename T>
cudaError_t create(T** handle, T value = {})
{
    if (gpu.device < 0)
        return refuse("using CUDA before cudaSetDevice");
    ++world().liveObjects;
    *handle = new T(std::move(value));
    return cudaSuccess;
}

cudaError_t destroy(auto* handle)
{
    --world().liveObjects;
    delete handle;
    return cudaSuccess;
}

cudaError_t allocateBytes(void** pointer, std::size_t bytes)
{
    if (gpu.capture)
        return refuse("allocating during capture");
    std::vector<std::byte> block(bytes, std::byte{0xA5});
    *pointer = block.data();
    gpu.memory.emplace(static_cast<std::byte*>(*pointer), std::move(block));
    ++world().liveObjects;
    return cudaSuccess;
}

cudaError_t freeBytes(void* pointer)
{
    if (gpu.capture)
        return refuse("freeing during capture");
    pump();
    if (!gpu.pending.empty())
        world().forbid("freeing memory while work is stuck, which waits for ever");
    dropPendingWork();
    world().liveObjects -= static_cast<int>(gpu.memory.erase(static_cast<std::byte*>(pointer)));
    return cudaSuccess;
}

cudaError_t launch(cudaStream_t stream, const std::function<void()>& action)
{
    if (ncclIsUnsettled())
        return refuse("stamping inside a group, or before NCCL's call has ended");
    enqueue(stream, [action] {
        action();
        return true;
    });
    return cudaSuccess;
}

} // namespace

namespace ringfire::test::stand_in {

World& world()
{
    static World shared;
    return shared;
}

void resetWorld(const Switches& switches)
{
    world().switches = switches;
    world().graphLaunches = world().aborts = world().liveObjects = world().ncclBuffers = world().registrations = 0;
    world().tunings.clear();
    world().forbidden.clear();
    resetNccl();
}

void World::forbid(const std::string& what)
{
    const std::scoped_lock lock(mutex);
    forbidden.insert(what);
}

std::string World::offences()
{
    const std::scoped_lock lock(mutex);
    return join({forbidden.begin(), forbidden.end()}, "; ");
}

void enqueue(cudaStream_t stream, std::function<bool()> step, const std::shared_ptr<void>& owner)
{
    if (!stream || (gpu.capture && !inCapture(stream)))
        return world().forbid("work on the default stream, or on one that is outside the capture");
    const auto work = std::make_shared<Work>(Work{std::move(step), stream->tail});
    stream->tail = {work};
    (gpu.capture ? gpu.capture->nodes : gpu.pending).push_back(work);
    if (gpu.capture)
        gpu.capture->owners.push_back(owner);
}

bool isCapturing()
{
    return gpu.capture.has_value();
}

int currentDevice()
{
    return gpu.device;
}

void checkDeviceRange(const void* start, std::size_t bytes)
{
    const auto* first = static_cast<const std::byte*>(start);
    const auto next = gpu.memory.upper_bound(first);
    if (next == gpu.memory.begin() || first + bytes > std::prev(next)->first + std::prev(next)->second.size())
        world().forbid("a buffer that overruns its allocation");
}

void dropPendingWork()
{
    for (const auto& work : std::exchange(gpu.pending, {}))
        *work = {{}, {}, true};
}

} // namespace ringfire::test::stand_in

cudaError_t bench::launchStamp(cudaStream_t stream, StampTarget target)
{
    checkDeviceRange(target.replay, sizeof *target.replay);
    return launch(stream, [target] {
        StampRing({target.ring, kRingSlots})
            .write(std::uint64_t{(*target.replay)++} * target.perReplay + target.boundary,
                   static_cast<std::uint64_t>(steadyNow()));
    });
}

cudaError_t bench::launchTimerProbe(cudaStream_t stream, std::uint64_t* step)
{
    return launch(stream, [step] { *step = 1; });
}

cudaError_t cudaGetDeviceCount(int* count)
{
    *count = 8;
    return cudaSuccess;
}
cudaError_t cudaSetDevice(int device)
{
    gpu.device = device;
    return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}
cudaError_t cudaRuntimeGetVersion(int* version)
{
    return cudaDriverGetVersion(version);
}
const char* cudaGetErrorString(cudaError_t)
{
    return "the stand-in refuses";
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device)
{
    std::strcpy(properties->name, "Stand-in");
    properties->pciBusID = device;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total)
{
    *free = *total = world().switches.freeBytes;
    return cudaSuccess;
}
cudaError_t cudaMalloc(void** pointer, std::size_t bytes)
{
    return allocateBytes(pointer, bytes);
}
cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned)
{
    return allocateBytes(pointer, bytes);
}
cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned)
{
    *onDevice = onHost;
    return cudaSuccess;
}
cudaError_t cudaFree(void* pointer)
{
    return freeBytes(pointer);
}
cudaError_t cudaFreeHost(void* pointer)
{
    return freeBytes(pointer);
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream)
{
    checkDeviceRange(to, bytes);
    return launch(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
{
    checkDeviceRange(kind == cudaMemcpyHostToDevice ? to : from, bytes);
    return gpu.capture ? refuse("a copy of pageable memory during capture")
                       : launch(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags)
{
    return flags == cudaStreamNonBlocking ? create(stream) : refuse("a stream that waits for the default one");
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return destroy(stream);
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned)
{
    return create(event);
}
cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return destroy(event);
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    if (gpu.capture)
        return refuse("synchronising during capture");
    pump();
    return allDone(stream->tail) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    if (ncclIsUnsettled())
        return refuse("recording an event inside a group, or before NCCL's call has ended");
    *event = {stream->tail, inCapture(stream)};
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned)
{
    if (event->captured != gpu.capture.has_value())
        return refuse("waiting on an event from the other side of a capture");
    if (event->captured && !inCapture(stream)) {
        gpu.capturing.push_back(stream);
        stream->tailBeforeCapture = std::exchange(stream->tail, {});
    }
    stream->tail.insert(stream->tail.end(), event->tail.begin(), event->tail.end());
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode)
{
    if (gpu.capture || mode == cudaStreamCaptureModeGlobal)
        return refuse("a capture inside another, or in the global mode");
    gpu.capture.emplace();
    gpu.capturing = {stream};
    stream->tailBeforeCapture = std::exchange(stream->tail, {});
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph)
{
    if (!gpu.capture || gpu.capturing[0] != stream)
        return refuse("ending a capture that this stream did not begin");
    std::set<std::shared_ptr<Work>> joined(stream->tail.begin(), stream->tail.end());
    CUgraph_st captured = *std::exchange(gpu.capture, {});
    for (const auto& node : std::views::reverse(captured.nodes)) {
        if (joined.contains(node))
            joined.insert(node->after.begin(), node->after.end());
    }
    for (cudaStream_t each : std::exchange(gpu.capturing, {}))
        each->tail = each->tailBeforeCapture;
    return joined.size() == captured.nodes.size() ? create(graph, captured) : refuse("an unjoined fork");
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long)
{
    return create(exec, {*graph});
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return destroy(graph);
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec)
{
    return destroy(exec);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream)
{
    ++world().graphLaunches;
    std::map<std::shared_ptr<Work>, std::shared_ptr<Work>> copies;
    Works launched = stream->tail;
    for (const auto& node : exec->nodes) {
        const auto copy = copies[node] = std::make_shared<Work>(Work{node->step, stream->tail});
        for (const auto& earlier : node->after)
            copy->after.push_back(copies.at(earlier));
        gpu.pending.push_back(copy);
        launched.push_back(copy);
    }
    stream->tail = launched;
    enqueue(stream, [] { return true; });
    return cudaSuccess;
}
