#pragma once

#include "core/bench/backend.h"
#include "core/bench/nccl/nccl_api.h"

namespace ringfire::bench {

/// One rank's NCCL communicators. Every graph that captured one must be destroyed before this is closed or
/// destroyed, for NCCL waits until they are.
class Communicators {
public:
    /// `hint` is added to the text of a failure.
    Communicators(const NcclApi& api, const Membership& membership, std::string hint)
        : m_api(api)
        , m_membership(membership)
        , m_hint(std::move(hint))
    {
    }
    Communicators(const Communicators&) = delete;
    Communicators& operator=(const Communicators&) = delete;
    /// Aborts those that were not closed.
    ~Communicators();

    /// Makes one more, together with the other ranks.
    void add();
    /// As the plan asks, together with the other ranks. It lasts until close().
    void registerBuffer(std::size_t index, void* memory, std::size_t bytes);
    /// What is enqueued between these two reaches the stream at the end, as one piece of work.
    void beginGroup() const;
    void endGroup(std::size_t index) const;
    /// Puts a collective on a stream. On return it is there, unless a group has begun.
    void enqueue(std::size_t index, const Call& call, const std::byte* send, std::byte* receive, cudaStream_t stream);
    /// Throws what has gone wrong in the background, if anything has.
    void checkHealth() const;
    void close();

private:
    void forceTuning() const;
    void settle(ncclResult_t result, ncclComm_t communicator, std::string_view call) const;
    ncclResult_t exchange(ncclComm_t communicator, const Call& call, const std::byte* send, std::byte* receive,
                          cudaStream_t stream) const;

    NcclApi m_api;
    const Membership& m_membership;
    std::string m_hint;
    std::vector<ncclComm_t> m_all;
    std::map<std::size_t, void*> m_registrations; ///< by communicator
};

} // namespace ringfire::bench
