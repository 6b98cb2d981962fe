#pragma once

#include "core/base/progress.h"
#include "core/bench/call.h"
#include "core/bench/group_link.h"
#include "core/bench/stages.h"
#include "core/bench/tracer.h"

#include <memory>

namespace ringfire::bench {

constexpr int kMostPerOverheadGraph = 100;
/// What starting, connecting and other setting up may take on top of the timeout, on a large cluster.
constexpr Nanos kTimeToSetUp = 60'000'000'000;
constexpr Nanos kNoDeadline = INT64_MAX / 2;

/// A replay: the same call some number of times, on every communicator at once.
struct Schedule {
    Call call;
    int perReplay = 1;
    bool captured = false;
    bool traced = true;
    int aggregation = 1; ///< calls that are issued as one, and that count as one in `perReplay`
};

/// A schedule that is ready to run. It must not outlive its backend.
class Batch {
public:
    virtual ~Batch() = default;
    /// Makes the next stamp the first. Call it before each run().
    virtual void rewind() {}
    /// Returns when all the replays have finished.
    virtual void run(int replays) = 0;
};

/// What a backend needs to join the other ranks of its group.
struct Membership {
    const Plan& plan;
    const Stage& stage;
    GroupLink& link;
    const Progress& progress; ///< cancelled when the stage is to end early
    int globalRank = 0;
    int localRank = 0;
    int localRanks = 1;
    bool isLoopback = true; ///< all ranks of the run reach each other that way
    std::string address; ///< by which other hosts reach this one; empty if unknown
};

/// The backend will not use the algorithm or protocol that it was forced to.
class TuningRefused : public Error {
public:
    using Error::Error;
};

/// Collectives on one kind of device. Every rank makes the same calls in the same order. A failure is an
/// Error; after one, destroying the backend must not wait for the other ranks.
class Backend {
public:
    virtual ~Backend() = default;

    /// Adds the device, versions and notes of this rank.
    virtual void describe(Run& run) const = 0;
    /// Whether stamps cost so little that one pass serves for both timing and tracing.
    [[nodiscard]] virtual bool tracesForFree() const = 0;

    /// The time to allow for the first call of a collective, which may connect peers, and for a capture.
    [[nodiscard]] virtual Nanos firstUseAllowance() const = 0;

    /// Throws an Error if allocate() would take more memory than is free.
    virtual void checkRoom(std::size_t areaBytes) const = 0;
    /// Gives each communicator its two areas, as Call::offsets() lays them out. Call it once.
    virtual void allocate(std::size_t areaBytes) = 0;
    virtual void write(int communicator, std::size_t offset, std::span<const std::byte> bytes) = 0;
    virtual void read(int communicator, std::size_t offset, std::span<std::byte> bytes) = 0;

    /// One for each communicator.
    virtual std::vector<StampRing> rings() = 0;
    virtual ClockPair readClocks() = 0;
    virtual std::unique_ptr<Batch> prepare(const Schedule& schedule) = 0;

    /// Ends in good order, once every rank has finished and no batch is left.
    virtual void close() = 0;
};

} // namespace ringfire::bench
