#pragma once

// A strict stand-in for the CUDA runtime and NCCL. Each rank is a thread with a GPU of its own, whose memory
// is the host's. Work is put off until its stream is queried, and waits for what it depends on and for the other
// ranks; of the work that is ready the newest runs first, so that a missing dependency shows.

#include "core/bench/nccl/nccl_api.h"

#include <cuda_runtime_api.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

namespace ringfire::test::stand_in {

struct Switches {
    bool nonBlocking = false; ///< every NCCL call returns ncclInProgress
    std::size_t freeBytes = std::size_t{1} << 30;
    /// From the collective with this number on, the last rank's GPU stops, gets a wrong result, or fails.
    int hangFrom = INT32_MAX;
    int corruptFrom = INT32_MAX;
    int failFrom = INT32_MAX;
    std::set<int> brokenLink; ///< two GPUs between which nothing arrives, once they have connected
};

/// What all ranks share.
struct World {
    Switches switches;
    std::atomic<int> graphLaunches = 0;
    std::atomic<int> aborts = 0;
    std::atomic<int> liveObjects = 0;
    std::atomic<int> ncclBuffers = 0; ///< that have been allocated
    std::atomic<int> registrations = 0;

    /// Notes something that the real libraries forbid, or hang on.
    void forbid(const std::string& what);
    [[nodiscard]] std::string offences();

    std::mutex mutex;
    std::set<std::string> forbidden;
    std::set<std::string> tunings; ///< "allreduce:Tree allreduce:LL", of each communicator
};

World& world();
void resetWorld(const Switches& switches = {});
bench::NcclApi api(int version = 22809);

// Between the two halves.

/// `step` is tried until it returns true. Under capture it is recorded, and `owner` is kept alive by the graph.
void enqueue(cudaStream_t stream, std::function<bool()> step, const std::shared_ptr<void>& owner = {});
bool isCapturing();
int currentDevice();
/// Forbids a range that is not inside one allocation.
void checkDeviceRange(const void* start, std::size_t bytes);
void dropPendingWork();
/// Inside a group, or while a call is in progress, NCCL's work has not reached its stream.
bool ncclIsUnsettled();
void resetNccl();

} // namespace ringfire::test::stand_in
