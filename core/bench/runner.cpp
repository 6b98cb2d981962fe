#include "core/bench/runner.h"

#include "core/bench/verify.h"
#include "core/model/run_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ringfire::bench {

Runner::Runner(const Membership& membership, Backend& backend, Watch& watch)
    : m_membership(membership)
    , m_plan(membership.plan)
    , m_backend(backend)
    , m_watch(watch)
{
}

void Runner::run()
{
    Run part;
    if (m_plan.overhead) {
        const Call call = findOverheadCall();
        for (const auto& [perGraph, batches] : kOverheadCases) {
            part.overhead = {measureOverhead(call, perGraph, batches)};
            step("the recording of the overhead", 0, writeRun(part));
        }
    } else {
        const std::vector<RunRow>& rows = *m_membership.stage.rows;
        allocate(static_cast<std::size_t>(std::ranges::max(rows, {}, &RunRow::bytes).bytes));
        for (RunRow row : rows) {
            row.outOfPlace = measure(row, false);
            if (row.kind != CollectiveKind::Barrier)
                row.inPlace = measure(row, true);
            // The recorder may share a core with a rank, and must not be at work while the next row is timed.
            RunRow& share = part.rows.emplace_back(row);
            share.groupSize.reset();
            step("the recording of " + row.describe(), 0, writeRun(std::exchange(part, {})));
        }
    }
    m_watch.begin("the closing of the communicators", kTimeToSetUp);
    m_backend.close();
}

Call Runner::callOf(const RunRow& row, bool inPlace) const
{
    const GroupLink& link = m_membership.link;
    return {row.kind, row.type, row.count, inPlace, link.rank(), link.ranks(), row.reduction, row.root};
}

std::int64_t Runner::step(const std::string& activity, std::int64_t number, const std::string& share)
{
    constexpr Nanos kTimeToRecord = 10'000'000'000;
    // Another group may be far slower, and has watchdogs of its own.
    m_watch.begin(activity, m_membership.stage.groups->size() > 1 ? kNoDeadline : kTimeToRecord);
    return m_membership.link.step(number, share);
}

void Runner::allocate(std::size_t bytes)
{
    m_areaBytes = areaFor(bytes);
    m_watch.begin("the allocation of buffers", kTimeToSetUp);
    m_backend.checkRoom(m_areaBytes);
    // Every rank looks before any has taken its share.
    step("the wait for every rank to connect");
    m_watch.begin("the allocation of buffers", kTimeToSetUp);
    m_backend.allocate(m_areaBytes);
}

Measurement Runner::measure(RunRow& row, bool inPlace)
{
    const Call call = callOf(row, inPlace);
    const std::string name =
        fmt::format("{}, {}{}", row.describe(), inPlace ? "in place, " : "", row.captured ? "graph" : "eager");
    Measurement result;
    // One call is made even without a warm-up, for the first use of a size may connect peers.
    const int warmup = std::max(m_plan.warmup, 1);
    runTraced(*ready({call, warmup, false, true, m_plan.aggregation}, name), warmup, 1, name + ", warm-up",
              inPlace || row.captured ? 0 : m_backend.firstUseAllowance());
    for (int i = 0; i < m_plan.checks; ++i) {
        if (const auto wrong = check({call, 1, row.captured}, name + ", check"))
            result.wrong = result.wrong.value_or(0) + *wrong;
    }
    if (!inPlace && m_plan.rowSeconds > 0 && row.replays > 1)
        row.replays = affordableReplays(row, call, name);

    Schedule schedule{call, row.perReplay, row.captured, true, m_plan.aggregation};
    std::unique_ptr<Batch> batch = ready(schedule, name);
    const ClockPair before = m_backend.readClocks();
    lineUp(*batch, name);
    const Pass pass = timeTraced(*batch, row.perReplay, row.replays, name);
    // Aggregated calls have no times of their own.
    if (m_plan.aggregation == 1)
        pass.tracer.addTo(result, m_membership.globalRank, before, m_backend.readClocks());

    Nanos elapsed = pass.elapsed;
    if (!m_backend.tracesForFree()) {
        schedule.traced = false;
        batch = ready(schedule, name, 2 * pass.elapsed);
        lineUp(*batch, name);
        elapsed = runUntraced(*batch, row.replays, name, 2 * pass.elapsed);
    }
    result.nanos = static_cast<double>(elapsed) / row.perReplay / row.replays / m_plan.aggregation;
    return result;
}

/// By one call on the slowest rank.
int Runner::affordableReplays(const RunRow& row, const Call& call, const std::string& name)
{
    const std::unique_ptr<Batch> batch = ready({call, 1, false, true, m_plan.aggregation}, name);
    lineUp(*batch, name);
    const Nanos own = timeTraced(*batch, 1, 1, name + ", trial").elapsed;
    const auto each = static_cast<double>(std::max<Nanos>(step("the choice of replays for " + name, own), 1));
    const int timedPasses = m_backend.tracesForFree() ? 2 : 4;
    const double replays = *m_plan.rowSeconds * 1e9 / (each * row.perReplay * timedPasses);
    return static_cast<int>(std::clamp<double>(replays, 1, row.replays));
}

std::optional<std::int64_t> Runner::check(const Schedule& schedule, const std::string& name)
{
    const std::unique_ptr<Batch> batch = ready(schedule, name);
    const std::uint32_t seed = std::exchange(m_seed, m_seed + static_cast<std::uint32_t>(m_plan.concurrent));
    // A nanosecond a byte, and that several times over, is ample for writing or reading the buffers.
    const auto allowance = static_cast<Nanos>(4 * schedule.call.bytes()) * m_plan.concurrent;
    m_watch.begin(name, allowance);
    for (int i = 0; i < m_plan.concurrent; ++i)
        fillBuffers(m_backend, i, m_areaBytes, schedule.call, seed + static_cast<std::uint32_t>(i));
    runTraced(*batch, 1, 1, name);
    m_watch.begin(name, allowance);
    std::optional<std::int64_t> total;
    for (int i = 0; i < m_plan.concurrent; ++i) {
        if (const auto wrong =
                countWrong(m_backend, i, m_areaBytes, schedule.call, seed + static_cast<std::uint32_t>(i)))
            total = total.value_or(0) + *wrong;
    }
    return total;
}

/// A graph's first launch uploads it, so that one is not timed.
std::unique_ptr<Batch> Runner::ready(const Schedule& schedule, const std::string& name, Nanos allowance)
{
    m_membership.progress.throwIfCancelled();
    m_watch.begin(name + ", preparation", m_backend.firstUseAllowance());
    std::unique_ptr<Batch> batch = m_backend.prepare(schedule);
    if (schedule.captured && schedule.traced)
        runTraced(*batch, schedule.perReplay, 1, name + ", first launch");
    else if (schedule.captured)
        runUntraced(*batch, 1, name + ", first launch", allowance);
    return batch;
}

/// So that no rank's time includes waiting for another to arrive.
void Runner::lineUp(Batch& batch, const std::string& name)
{
    const std::string activity = "the barrier before " + name;
    m_watch.begin(activity);
    batch.rewind();
    if (m_membership.stage.groups->size() > 1)
        step(activity);
    m_watch.begin(activity, std::exchange(m_hasLinedUp, true) ? 0 : m_backend.firstUseAllowance());
    m_backend.prepare({callOf({CollectiveKind::Barrier}, false), 1, false, false})->run(1);
}

Runner::Pass Runner::runTraced(Batch& batch, int perReplay, int replays, const std::string& name, Nanos allowance)
{
    batch.rewind();
    return timeTraced(batch, perReplay, replays, name, allowance);
}

Runner::Pass Runner::timeTraced(Batch& batch, int perReplay, int replays, const std::string& name, Nanos allowance)
{
    m_watch.beginTracing(name, m_backend.rings(), perReplay, replays, allowance);
    const Nanos start = steadyNow();
    batch.run(replays);
    const Nanos elapsed = steadyNow() - start;
    return {elapsed, m_watch.endTracing()};
}

Nanos Runner::runUntraced(Batch& batch, int replays, const std::string& name, Nanos allowance)
{
    m_watch.begin(name + ", untraced", allowance);
    const Nanos start = steadyNow();
    batch.run(replays);
    return steadyNow() - start;
}

} // namespace ringfire::bench
