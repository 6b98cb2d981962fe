#include "core/bench/nccl/communicators.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <utility>

namespace ringfire::bench {
namespace {

ncclDataType_t ncclTypeOf(DataType type)
{
    return std::array{ncclInt8,   ncclUint8,   ncclInt32,   ncclUint32,  ncclInt64,
                      ncclUint64, ncclFloat16, ncclFloat32, ncclFloat64, ncclBfloat16}[static_cast<std::size_t>(type)];
}

ncclRedOp_t ncclOperatorOf(Reduction reduction)
{
    return std::array{ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg}[static_cast<std::size_t>(reduction)];
}

} // namespace

Communicators::~Communicators()
{
    if (m_all.empty())
        return;
    // In one group, since a stuck kernel of one keeps alive a graph that the others wait for.
    m_api.groupStart();
    for (ncclComm_t communicator : m_all)
        m_api.commAbort(communicator);
    m_api.groupEnd();
}

/// We ask for blocking calls, but NCCL_COMM_BLOCKING=0 overrides that.
void Communicators::settle(ncclResult_t result, ncclComm_t communicator, std::string_view call) const
{
    while (result == ncclInProgress) {
        m_membership.progress.throwIfCancelled();
        if (const ncclResult_t asking = m_api.commGetAsyncError(communicator, &result); asking != ncclSuccess)
            result = asking;
    }
    if (result == ncclSuccess)
        return;
    const std::string_view detail = m_api.getLastError(communicator);
    if (result == ncclInvalidUsage && m_membership.stage.tuning().isForced())
        throw TuningRefused(std::string(detail.empty() ? m_api.getErrorString(result) : trimmed(detail)));
    throw Error(fmt::format("NCCL's {} failed: {}{}{}{}", call, m_api.getErrorString(result),
                            detail.empty() ? "" : ". ", detail, m_hint));
}

/// Only for the collective that is measured, so that the barrier's all-reduce works whatever is forced on another.
void Communicators::forceTuning() const
{
    const Tuning tuning = m_membership.stage.tuning();
    const auto settingOf = [&](const std::string& name) {
        return name.empty() ? name
                            : replaceAll(collectiveName(m_membership.stage.rows->front().kind), "_", "") + ':' + name;
    };
    if (!m_membership.plan.algorithms.empty())
        m_api.setVariable("NCCL_ALGO", settingOf(tuning.algorithm));
    if (!m_membership.plan.protocols.empty())
        m_api.setVariable("NCCL_PROTO", settingOf(tuning.protocol));
}

void Communicators::add()
{
    if (m_all.empty())
        forceTuning();
    const GroupLink& link = m_membership.link;
    const std::string key = fmt::format("nccl{}", m_all.size());
    ncclUniqueId id{};
    if (link.rank() == 0) {
        settle(m_api.getUniqueId(&id), nullptr, "ncclGetUniqueId");
        link.put(key, {id.internal, sizeof id.internal});
    }
    link.await(key).copy(id.internal, sizeof id.internal);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 1;
    ncclComm_t communicator = nullptr;
    const ncclResult_t result = m_api.commInitRankConfig(&communicator, link.ranks(), id, link.rank(), &config);
    if (communicator)
        m_all.push_back(communicator);
    settle(result, communicator, "ncclCommInitRankConfig");
}

void Communicators::registerBuffer(std::size_t index, void* memory, std::size_t bytes)
{
    constexpr int kSymmetricWindow = 1;
    ncclComm_t communicator = m_all[index];
    if (m_membership.plan.registration == Registration::Local)
        settle(m_api.commRegister(communicator, memory, bytes, &m_registrations[index]), communicator,
               "ncclCommRegister");
    else if (m_membership.plan.registration == Registration::Symmetric)
        settle(m_api.windowRegister(communicator, memory, bytes, &m_registrations[index], kSymmetricWindow),
               communicator, "ncclCommWindowRegister");
}

void Communicators::beginGroup() const
{
    settle(m_api.groupStart(), nullptr, "ncclGroupStart");
}

void Communicators::endGroup(std::size_t index) const
{
    settle(m_api.groupEnd(), m_all[index], "ncclGroupEnd");
}

/// NCCL 2.28 has calls for three of these, which expand to the same sends and receives.
ncclResult_t Communicators::exchange(ncclComm_t communicator, const Call& call, const std::byte* send,
                                     std::byte* receive, cudaStream_t stream) const
{
    using enum CollectiveKind;
    ncclResult_t first = m_api.groupStart();
    const auto note = [&](ncclResult_t result) {
        first = first == ncclSuccess || first == ncclInProgress ? result : first;
    };
    const auto sendTo = [&](int peer, std::size_t offset) {
        note(m_api.send(send + offset, call.count, ncclTypeOf(call.type), peer, communicator, stream));
    };
    const auto receiveFrom = [&](int peer, std::size_t offset) {
        note(m_api.recv(receive + offset, call.count, ncclTypeOf(call.type), peer, communicator, stream));
    };
    if (call.kind == SendRecv) {
        sendTo((call.rank + 1) % call.ranks, 0);
        receiveFrom((call.rank + call.ranks - 1) % call.ranks, 0);
    } else if (call.kind == Gather) {
        sendTo(call.root, 0);
    } else if (call.kind == Scatter) {
        receiveFrom(call.root, 0);
    }
    for (int peer = 0; peer < call.ranks; ++peer) {
        const std::size_t offset = static_cast<std::size_t>(peer) * call.chunkBytes();
        if (call.kind == AllToAll || (call.kind == Scatter && call.rank == call.root))
            sendTo(peer, offset);
        if (call.kind == AllToAll || (call.kind == Gather && call.rank == call.root))
            receiveFrom(peer, offset);
    }
    note(m_api.groupEnd());
    return first;
}

void Communicators::enqueue(std::size_t index, const Call& call, const std::byte* send, std::byte* receive,
                            cudaStream_t stream)
{
    ncclComm_t comm = m_all[index];
    const ncclDataType_t type = ncclTypeOf(call.type);
    const ncclRedOp_t reduction = ncclOperatorOf(call.reduction);
    const auto issue = [&] {
        using enum CollectiveKind;
        switch (call.kind) {
        case AllReduce: return m_api.allReduce(send, receive, call.count, type, reduction, comm, stream);
        case AllGather: return m_api.allGather(send, receive, call.count, type, comm, stream);
        case ReduceScatter: return m_api.reduceScatter(send, receive, call.count, type, reduction, comm, stream);
        case Broadcast: return m_api.broadcast(send, receive, call.count, type, call.root, comm, stream);
        case Reduce: return m_api.reduce(send, receive, call.count, type, reduction, call.root, comm, stream);
        // NCCL has no barrier, and drops a call of no elements. This is what PyTorch does.
        case Barrier: return m_api.allReduce(send, receive, 1, ncclFloat32, ncclSum, comm, stream);
        default: return exchange(comm, call, send, receive, stream);
        }
    };
    settle(issue(), comm, collectiveName(call.kind));
}

void Communicators::checkHealth() const
{
    for (ncclComm_t communicator : m_all)
        settle(ncclInProgress, communicator, "background work");
}

void Communicators::close()
{
    const auto deregister =
        m_membership.plan.registration == Registration::Local ? m_api.commDeregister : m_api.windowDeregister;
    // NCCL gives no handle where it registers nothing.
    for (const auto& [index, handle] : std::exchange(m_registrations, {})) {
        if (handle)
            settle(deregister(m_all[index], handle), m_all[index], "deregistration");
    }
    for (; !m_all.empty(); m_all.pop_back()) {
        settle(m_api.commFinalize(m_all.back()), m_all.back(), "ncclCommFinalize");
        m_api.commDestroy(m_all.back());
    }
}

} // namespace ringfire::bench
