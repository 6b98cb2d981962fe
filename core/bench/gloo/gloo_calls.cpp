#include "core/bench/gloo/gloo_calls.h"

#include "core/bench/numbers.h"

#include <gloo/allgather.h>
#include <gloo/allreduce.h>
#include <gloo/alltoall.h>
#include <gloo/barrier.h>
#include <gloo/broadcast.h>
#include <gloo/gather.h>
#include <gloo/reduce.h>
#include <gloo/scatter.h>

#include <cstring>

namespace ringfire::bench {
namespace {

using Context = std::shared_ptr<gloo::Context>;

/// Sends to the next rank while receiving from the one before.
void passOn(const Context& context, std::byte* send, std::byte* receive, std::size_t bytes)
{
    // Gloo's own collectives use the slots with a low first byte.
    constexpr std::uint64_t kSlot = std::uint64_t{0x7F} << 56;
    // Gloo crashes on a send to oneself.
    if (context->size == 1) {
        std::memmove(receive, send, bytes);
        return;
    }
    const auto incoming = context->createUnboundBuffer(receive, bytes);
    const auto outgoing = context->createUnboundBuffer(send, bytes);
    incoming->recv((context->rank + context->size - 1) % context->size, kSlot);
    outgoing->send((context->rank + 1) % context->size, kSlot);
    outgoing->waitSend();
    incoming->waitRecv();
}

/// Gloo has no function for this. Each chunk goes once round the ring, gathering its sum, and ends at its owner.
void reduceScatter(const Context& context, const Call& call, std::byte* send, std::byte* receive,
                   std::vector<std::byte>& scratch)
{
    const std::size_t bytes = call.chunkBytes();
    const auto chunk = [&](int back) {
        return send + static_cast<std::size_t>((call.rank + call.ranks - back) % call.ranks) * bytes;
    };
    scratch.resize(std::max(scratch.size(), 2 * bytes));
    std::byte* partial = chunk(1);
    for (int back = 2; back <= call.ranks; ++back) {
        passOn(context, partial, scratch.data(), bytes);
        partial = back == call.ranks ? receive : scratch.data() + bytes;
        reduceNumbers(call.type, call.reduction, partial, scratch.data(), chunk(back), call.count);
    }
    if (partial != receive)
        std::memmove(receive, partial, bytes);
}

/// Gloo needs only the size of an element, so T stands for every type of its size.
template <typename T>
void callAs(const Context& context, const Call& call, T* send, T* receive)
{
    const std::size_t all = call.count * static_cast<std::size_t>(call.ranks);
    const auto combine = [&call](void* out, const void* a, const void* b, std::size_t count) {
        reduceNumbers(call.type, call.reduction, out, a, b, count);
    };
    // Gloo works in place when it is given no input.
    const auto setBuffers = [&](auto& options, bool hasInput, std::size_t outputCount) {
        if (hasInput)
            options.setInput(send, call.count);
        options.setOutput(receive, outputCount);
    };
    using enum CollectiveKind;
    if (call.kind == AllReduce) {
        gloo::AllreduceOptions options(context);
        setBuffers(options, !call.inPlace, call.count);
        options.setReduceFunction(combine);
        gloo::allreduce(options);
    } else if (call.kind == Reduce) {
        gloo::ReduceOptions options(context);
        setBuffers(options, !call.inPlace, call.count);
        options.setRoot(call.root);
        options.setReduceFunction(combine);
        gloo::reduce(options);
    } else if (call.kind == Broadcast) {
        gloo::BroadcastOptions options(context);
        setBuffers(options, !call.inPlace && call.rank == call.root, call.count);
        options.setRoot(call.root);
        gloo::broadcast(options);
    } else if (call.kind == AllGather) {
        gloo::AllgatherOptions options(context);
        setBuffers(options, !call.inPlace, all);
        gloo::allgather(options);
    } else if (call.kind == AllToAll) {
        gloo::AlltoallOptions options(context);
        options.setInput(send, all);
        options.setOutput(receive, all);
        gloo::alltoall(options);
    } else if (call.kind == Gather) {
        gloo::GatherOptions options(context);
        setBuffers(options, true, all);
        options.setRoot(call.root);
        gloo::gather(options);
    } else {
        gloo::ScatterOptions options(context);
        std::vector<T*> chunks;
        for (std::size_t at = 0; call.rank == call.root && at < all; at += call.count)
            chunks.push_back(send + at);
        options.setInputs(chunks, call.count);
        options.setOutput(receive, call.count);
        options.setRoot(call.root);
        gloo::scatter(options);
    }
}

void dispatch(const Context& context, const Call& call, std::byte* send, std::byte* receive,
              std::vector<std::byte>& scratch)
{
    const auto as = [&]<typename T>(T) {
        callAs(context, call, reinterpret_cast<T*>(send), reinterpret_cast<T*>(receive));
    };
    if (call.kind == CollectiveKind::Barrier) {
        gloo::BarrierOptions options(context);
        return gloo::barrier(options);
    }
    if (call.kind == CollectiveKind::SendRecv)
        return passOn(context, send, receive, call.chunkBytes());
    if (call.kind == CollectiveKind::ReduceScatter)
        return reduceScatter(context, call, send, receive, scratch);
    switch (elementSize(call.type)) {
    case 1: return as(std::uint8_t());
    case 2: return as(std::uint16_t());
    case 4: return as(std::uint32_t());
    default: return as(std::uint64_t());
    }
}

} // namespace

void callGloo(const Context& context, const Call& call, std::byte* send, std::byte* receive,
              std::vector<std::byte>& scratch)
{
    dispatch(context, call, send, receive, scratch);
    if (call.reduction == Reduction::Avg)
        divideNumbers(call.type, receive, call.count, call.ranks);
}

} // namespace ringfire::bench
