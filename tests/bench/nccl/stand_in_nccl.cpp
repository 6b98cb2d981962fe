#include "core/base/text.h"
#include "core/bench/numbers.h"
#include "tests/bench/nccl/stand_in.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <optional>
#include <utility>

using namespace ringfire;
using namespace ringfire::test::stand_in;

struct ncclComm { // NOLINT(readability-identifier-naming): NCCL's own name
    std::string id;
    int rank = 0;
    int ranks = 0;
    std::string algorithm; ///< NCCL_ALGO when it was made
    int registered = 0;
    bool hasRefused = false;
    int started = 0; ///< collectives that have reached the GPU
    std::set<std::string> connectedFor;
    std::shared_ptr<int> heldByGraphs = std::make_shared<int>();
};

namespace {

using Payload = std::vector<std::byte>;

/// Every collective is a set of transfers. What arrives at one place from several ranks is reduced.
struct Transfer {
    int peer;
    const std::byte* from; ///< null for a receive
    std::byte* to;
    bool adds = false;
};

struct Operation {
    ncclComm_t comm = nullptr;
    cudaStream_t stream = nullptr;
    std::string signature; ///< what the ranks must agree on
    DataType type{};
    std::size_t count = 0;
    std::vector<Transfer> transfers;
    Reduction reduction = Reduction::Sum;
};

struct Message {
    std::string signature;
    Payload payload;
    int device = currentDevice();
};

std::mutex mailMutex;
std::map<std::tuple<std::string, int, int>, std::deque<Message>> mail;
std::atomic<int> idsGiven = 0;

thread_local int openGroups = 0;
thread_local std::vector<Operation> groupedWork;
thread_local std::map<std::string, std::string> rankVariables;
thread_local std::set<void*> ncclBuffers;
thread_local bool callInProgress = false;

ncclResult_t invalid(const std::string& what)
{
    world().forbid(what);
    return ncclInvalidUsage;
}

ncclResult_t accepted()
{
    callInProgress = world().switches.nonBlocking;
    return callInProgress ? ncclInProgress : ncclSuccess;
}

bool isSingledOut(ncclComm_t comm, int from)
{
    return comm->rank == comm->ranks - 1 && comm->started >= from;
}

DataType typeOf(ncclDataType_t type)
{
    using enum DataType;
    return std::map<ncclDataType_t, DataType>{
        {ncclInt8, Int8},     {ncclUint8, Uint8}, {ncclInt32, Int32}, {ncclUint32, Uint32}, {ncclInt64, Int64},
        {ncclUint64, Uint64}, {ncclHalf, Half},   {ncclFloat, Float}, {ncclDouble, Double}, {ncclBfloat16, BFloat16}}
        .at(type);
}

bool advance(const Operation& op, bool& sent)
{
    const std::size_t bytes = op.count * elementSize(op.type);
    const auto inbox = [&](const Transfer& t) -> auto& { return mail[{op.comm->id, t.peer, op.comm->rank}]; };
    if (isSingledOut(op.comm, std::min(world().switches.hangFrom, world().switches.failFrom)) && !sent)
        return false;
    const std::scoped_lock lock(mailMutex);
    if (!std::exchange(sent, true)) {
        ++op.comm->started;
        for (const Transfer& t : op.transfers) {
            if (t.from)
                mail[{op.comm->id, op.comm->rank, t.peer}].push_back({op.signature, Payload(t.from, t.from + bytes)});
        }
    }
    const auto isCutOff = [&](const Message& message) {
        return op.comm->started > 1 && world().switches.brokenLink == std::set{message.device, currentDevice()};
    };
    const auto isMissing = [&](const Transfer& t) {
        return !t.from && (inbox(t).empty() || isCutOff(inbox(t).front()));
    };
    if (std::ranges::any_of(op.transfers, isMissing))
        return false;
    for (const Transfer& t : op.transfers) {
        if (t.from)
            continue;
        const Message message = std::move(inbox(t).front());
        inbox(t).pop_front();
        if (message.signature != op.signature)
            world().forbid("ranks that disagree on a collective");
        else if (t.adds)
            bench::reduceNumbers(op.type, op.reduction, t.to, t.to, message.payload.data(), op.count);
        else
            std::memcpy(t.to, message.payload.data(), bytes);
        if (op.reduction == Reduction::Avg && t.peer == op.comm->ranks - 1)
            bench::divideNumbers(op.type, t.to, op.count, op.comm->ranks);
        if (isSingledOut(op.comm, world().switches.corruptFrom) && !t.adds)
            t.to[bytes - 1] ^= std::byte{0x40};
    }
    return true;
}

ncclResult_t startOperation(const Operation& op)
{
    if (op.comm->hasRefused)
        return invalid("using a communicator after it has failed");
    // Only an all-reduce has trees, and an algorithm without a collective's name holds for all of them.
    const std::string function = lowerCase(op.signature.substr(0, op.signature.find(' ')));
    op.comm->hasRefused =
        function != "allreduce" && (op.comm->algorithm == function + ":Tree" || op.comm->algorithm == "Tree");
    if (op.comm->hasRefused)
        return ncclInvalidUsage;
    if (op.comm->connectedFor.insert(op.signature).second && isCapturing())
        return invalid("a collective that is first used during capture");
    for (const Transfer& t : op.transfers)
        checkDeviceRange(t.from ? t.from : t.to, op.count * elementSize(op.type));
    enqueue(op.stream, [op, sent = false]() mutable { return advance(op, sent); }, op.comm->heldByGraphs);
    return ncclSuccess;
}

ncclResult_t submit(const std::vector<Operation>& work)
{
    if (callInProgress)
        return invalid("a call before the last has ended");
    for (const Operation& op : work) {
        if (const ncclResult_t result = startOperation(op); result != ncclSuccess)
            return result;
    }
    return accepted();
}

Operation operation(std::string_view name, std::size_t count, ncclDataType_t type, ncclComm_t comm, cudaStream_t stream)
{
    return {comm, stream, fmt::format("{} {} {}", name, count, static_cast<int>(type)), typeOf(type), count, {}};
}

/// With a root, only it sends a broadcast or receives a reduction. A stride gives each peer a chunk of its own.
struct Shape {
    bool sums = false;
    bool sendStride = false;
    bool receiveStride = false;
    std::optional<int> root;
    ncclRedOp_t reduction = ncclSum;
};

ncclResult_t collective(Operation op, const void* send, void* receive, const Shape& shape)
{
    using enum Reduction;
    op.reduction = std::map<ncclRedOp_t, Reduction>{
        {ncclSum, Sum},
        {ncclProd, Prod},
        {ncclMax, Max},
        {ncclMin, Min},
        {ncclAvg, Avg}}.at(shape.reduction);
    const auto bytes = static_cast<std::ptrdiff_t>(op.count * elementSize(op.type));
    const auto* from = static_cast<const std::byte*>(send);
    auto* to = static_cast<std::byte*>(receive);
    const int self = op.comm->rank;
    const bool overlaps = from < to + bytes * (shape.receiveStride ? op.comm->ranks : 1)
        && to < from + bytes * (shape.sendStride ? op.comm->ranks : 1);
    if (overlaps && from + (shape.sendStride ? self * bytes : 0) != to + (shape.receiveStride ? self * bytes : 0))
        return invalid("buffers that overlap other than in place");
    for (int peer = 0; peer < op.comm->ranks; ++peer) {
        if (!shape.root || shape.root == (shape.sums ? peer : self))
            op.transfers.push_back({peer, from + (shape.sendStride ? peer * bytes : 0), nullptr});
        if (!shape.root || shape.root == (shape.sums ? self : peer))
            op.transfers.push_back(
                {peer, nullptr, to + (shape.receiveStride ? peer * bytes : 0), shape.sums && peer > 0});
    }
    if (openGroups == 0)
        return submit({op});
    groupedWork.push_back(std::move(op));
    return ncclSuccess;
}

ncclResult_t pointToPoint(const Operation& op, const Transfer& transfer)
{
    if (openGroups == 0)
        return invalid("a send or a receive outside a group, which can deadlock");
    if (groupedWork.empty())
        groupedWork.push_back(op);
    groupedWork.back().transfers.push_back(transfer);
    return ncclSuccess;
}

ncclResult_t checkGraphsAreGone(ncclComm_t comm)
{
    return comm->heldByGraphs.use_count() == 1 ? ncclSuccess : invalid("ending a communicator before its graphs");
}

ncclResult_t release(ncclComm_t comm)
{
    const ncclResult_t result = checkGraphsAreGone(comm);
    --world().liveObjects;
    delete comm;
    return result;
}

void fillLifeCycle(bench::NcclApi& api)
{
    api.getUniqueId = [](ncclUniqueId* id) {
        // As in a real id, zeros come before the end.
        id->internal[sizeof id->internal - 1] = static_cast<char>(++idsGiven);
        return ncclSuccess;
    };
    api.commInitRankConfig = [](ncclComm_t* comm, int ranks, ncclUniqueId id, int rank, ncclConfig_t*) {
        if (id.internal[sizeof id.internal - 1] == 0)
            return invalid("an id that did not come from rank 0");
        ++world().liveObjects;
        *comm = new ncclComm{{id.internal, sizeof id.internal}, rank, ranks, rankVariables["NCCL_ALGO"]};
        const std::scoped_lock lock(world().mutex);
        world().tunings.insert(rankVariables["NCCL_ALGO"] + ' ' + rankVariables["NCCL_PROTO"]);
        return accepted();
    };
    api.commGetAsyncError = [](ncclComm_t comm, ncclResult_t* state) {
        callInProgress = false;
        *state = isSingledOut(comm, world().switches.failFrom) && !isCapturing() ? ncclRemoteError : ncclSuccess;
        return ncclSuccess;
    };
    api.commFinalize = [](ncclComm_t comm) {
        if (comm->registered > 0)
            return invalid("ending a communicator that has buffers registered");
        return checkGraphsAreGone(comm) == ncclSuccess ? accepted() : ncclInvalidUsage;
    };
    api.commDestroy = release;
    api.commAbort = [](ncclComm_t comm) {
        ++world().aborts;
        dropPendingWork();
        return openGroups > 0 ? release(comm) : invalid("an abort outside a group");
    };
    api.getErrorString = [](ncclResult_t result) {
        return result == ncclRemoteError ? "remote process exited" : "invalid usage";
    };
    api.getLastError = [](ncclComm_t) { return ""; };
}

ncclResult_t registerBuffer(ncclComm_t comm, void* memory, std::size_t bytes, void** handle)
{
    checkDeviceRange(memory, bytes);
    ++comm->registered;
    ++world().registrations;
    *handle = memory;
    return isCapturing() ? invalid("registering during capture") : ncclSuccess;
}

void fillBufferCalls(bench::NcclApi& api)
{
    api.memAlloc = [](void** memory, std::size_t bytes) {
        ++world().ncclBuffers;
        const bool isMade = cudaMalloc(memory, bytes) == cudaSuccess;
        ncclBuffers.insert(*memory);
        return isMade ? ncclSuccess : ncclUnhandledCudaError;
    };
    api.memFree = [](void* memory) {
        cudaFree(memory);
        return ncclBuffers.erase(memory) == 1 ? ncclSuccess : invalid("ncclMemFree of what NCCL did not allocate");
    };
    api.commRegister = registerBuffer;
    api.windowRegister = [](ncclComm_t comm, void* memory, std::size_t bytes, void** window, int) {
        return ncclBuffers.contains(memory) ? registerBuffer(comm, memory, bytes, window)
                                            : invalid("a window on cudaMalloc's memory");
    };
    api.commDeregister = api.windowDeregister = [](ncclComm_t comm, void*) {
        --comm->registered;
        return checkGraphsAreGone(comm);
    };
}

} // namespace

namespace ringfire::test::stand_in {

bool ncclIsUnsettled()
{
    return openGroups > 0 || callInProgress;
}

void resetNccl()
{
    mail.clear();
    idsGiven = 0;
}

bench::NcclApi api(int version)
{
    bench::NcclApi api{version};
    fillLifeCycle(api);
    if (version >= 21900)
        fillBufferCalls(api);
    api.setVariable = [](const char* name, const std::string& value) { rankVariables[name] = value; };
    api.groupStart = [] {
        ++openGroups;
        return ncclSuccess;
    };
    api.groupEnd = [] {
        return --openGroups > 0 || groupedWork.empty() ? ncclSuccess : submit(std::exchange(groupedWork, {}));
    };
    api.allReduce = [](const void* in, void* out, std::size_t n, ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm,
                       cudaStream_t s) {
        return collective(operation("allReduce", n, type, comm, s), in, out, {.sums = true, .reduction = op});
    };
    api.allGather = [](const void* in, void* out, std::size_t n, ncclDataType_t type, ncclComm_t comm, cudaStream_t s) {
        return collective(operation("allGather", n, type, comm, s), in, out, {.receiveStride = true});
    };
    api.reduceScatter = [](const void* in, void* out, std::size_t n, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t s) {
        return collective(operation("reduceScatter", n, type, comm, s), in, out,
                          {.sums = true, .sendStride = true, .reduction = op});
    };
    api.broadcast = [](const void* in, void* out, std::size_t n, ncclDataType_t type, int root, ncclComm_t comm,
                       cudaStream_t s) {
        return collective(operation("broadcast", n, type, comm, s), in, out, {.root = root});
    };
    api.reduce = [](const void* in, void* out, std::size_t n, ncclDataType_t type, ncclRedOp_t op, int root,
                    ncclComm_t comm, cudaStream_t s) {
        return collective(operation("reduce", n, type, comm, s), in, out,
                          {.sums = true, .root = root, .reduction = op});
    };
    api.send = [](const void* in, std::size_t n, ncclDataType_t type, int peer, ncclComm_t comm, cudaStream_t s) {
        return pointToPoint(operation("p2p", n, type, comm, s), {peer, static_cast<const std::byte*>(in), nullptr});
    };
    api.recv = [](void* out, std::size_t n, ncclDataType_t type, int peer, ncclComm_t comm, cudaStream_t s) {
        return pointToPoint(operation("p2p", n, type, comm, s), {peer, nullptr, static_cast<std::byte*>(out)});
    };
    return api;
}

} // namespace ringfire::test::stand_in
