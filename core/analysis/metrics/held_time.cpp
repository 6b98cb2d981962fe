#include "core/analysis/metrics/held_time.h"

#include "core/analysis/metrics/blocking_time.h"
#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/base/time_range.h"
#include "core/model/flight.h"

#include <algorithm>
#include <map>

namespace ringfire {
namespace {

/// Follows each device. Exposed time sets a rank back unless the device then runs out of work by the CPU's doing.
class GpuHolds {
public:
    GpuHolds(const Capture& capture, const Rank& rank, const Progress& progress, std::vector<Nanos>& held)
        : m_rank(rank)
        , m_synchronising(synchronisingTimes(capture, rank, progress))
        , m_held(held)
    {
        const std::vector<Collective>& calls = rank.collectives.calls;
        for (std::size_t i = 0; i < calls.size(); ++i) {
            if (calls[i].work && calls[i].work->onGpu)
                m_callsByStart[{calls[i].work->track, calls[i].run.start}].push_back(i);
        }
        for (const GpuTrack& stream : rank.streams) {
            for (std::size_t row = 0; row < stream.launchTimes.size(); ++row) {
                if (stream.launchThreads[row] != GpuTrack::kNoThread)
                    m_launches.push_back(stream.launchTimes[row]);
            }
        }
        sortRuns(m_launches, std::less(), progress);
    }

    void visit(const GpuStretch& stretch)
    {
        if (stretch.state == GpuState::Exposed)
            addExposed(stretch);
        else if (stretch.state == GpuState::Idle)
            addIdle(stretch);
    }

private:
    void addExposed(const GpuStretch& stretch)
    {
        auto found = m_callsByStart.upper_bound({stretch.stream, stretch.range.start});
        if (found == m_callsByStart.begin())
            return;
        --found;
        const std::vector<std::size_t>& owners = found->second;
        if (found->first.first != stretch.stream || m_rank.collectives.calls[owners[0]].run.end <= stretch.range.start)
            return;
        for (const std::size_t call : owners)
            m_held[call] += lengthOf(stretch.range) / std::ssize(owners);
        if (m_pending.empty() || m_pending.back() != &owners)
            m_pending.push_back(&owners);
    }

    void addIdle(const GpuStretch& stretch)
    {
        const GpuTrack& next = m_rank.streams[stretch.stream];
        const bool isStarved = next.launchThreads[stretch.row] != GpuTrack::kNoThread
            && next.launchTimes[stretch.row] > stretch.range.start;
        if (!isStarved)
            return;
        for (const std::vector<std::size_t>* owners : m_pending)
            catchUp(*owners, stretch.range.end);
        m_pending.clear();
    }

    /// The GPU is level with the CPU again at `time`. A call has cost time only if the CPU stopped for it.
    void catchUp(const std::vector<std::size_t>& owners, Nanos time)
    {
        const TimeRange run = m_rank.collectives.calls[owners[0]].run;
        const auto sync = std::ranges::upper_bound(m_synchronising, run.start, {}, &TimeRange::end);
        if (sync != m_synchronising.end() && sync->start < time)
            return;
        const Nanos quiet = quietEndOf(run, m_launches) / std::ssize(owners);
        for (const std::size_t call : owners)
            m_held[call] = 2 * quiet >= m_held[call] ? std::min(quiet, m_held[call]) : 0;
    }

    const Rank& m_rank;
    std::vector<TimeRange> m_synchronising;
    std::vector<Nanos>& m_held;
    std::map<std::pair<std::uint32_t, Nanos>, std::vector<std::size_t>> m_callsByStart; ///< by stream
    std::vector<Nanos> m_launches;
    std::vector<const std::vector<std::size_t>*> m_pending; ///< exposed since the device last ran out of work
};

/// By the innermost event that is open then, if there is one nearby.
bool mayBeWaitingAt(const Capture& capture, const Track& thread, Nanos time)
{
    constexpr std::size_t kMostClosedCallees = 64;
    const std::size_t begun = std::ranges::upper_bound(thread.starts, time) - thread.starts.begin();
    for (std::size_t row = begun; row > 0 && begun - row < kMostClosedCallees; --row) {
        if (thread.ends[row - 1] > time)
            return mayBeWaiting(capture.frames[capture.tree.frame(thread.nodes[row - 1])]);
    }
    return true;
}

/// The longest stretch of `run` in which a thread shows no sign of work. `moments` are its starts and ends.
Nanos longestPause(const Capture& capture, const Track& thread, const std::vector<Nanos>& moments, TimeRange run)
{
    Nanos longest = 0;
    auto next = std::ranges::upper_bound(moments, run.start);
    for (Nanos from = run.start; from < run.end; ++next) {
        const Nanos to = next == moments.end() ? run.end : std::min(*next, run.end);
        if (to - from > longest && mayBeWaitingAt(capture, thread, from))
            longest = to - from;
        from = to;
        if (next == moments.end())
            break;
    }
    return longest;
}

/// Gloo's work holds a rank up while the calling thread pauses. A send's event stays open until it is waited for, so
/// only the pause at its end counts.
void addHoldsOnCpus(const Capture& capture, const Rank& rank, const Progress& progress, std::vector<Nanos>& held)
{
    const std::vector<Collective>& calls = rank.collectives.calls;
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        if (calls[i].work && !calls[i].work->onGpu)
            order.push_back(i);
    }
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return calls[i].run.end; });
    std::map<std::uint32_t, std::vector<Nanos>> momentsByThread;
    Nanos taken = INT64_MIN;
    for (const std::size_t i : order) {
        const Collective& call = calls[i];
        const TimeRange run{std::max(call.run.start, taken), call.run.end};
        taken = run.end;
        held[i] = lengthOf(run);
        if (!call.call)
            continue;
        const Track& thread = rank.threads[call.call->track];
        std::vector<Nanos>& moments = momentsByThread[call.call->track];
        if (moments.empty())
            moments = startsAndEndsOf(thread, progress);
        const bool isOpenOnCaller = call.work->track == call.call->track;
        held[i] = isOpenOnCaller ? quietEndOf(run, moments) : longestPause(capture, thread, moments, run);
    }
}

} // namespace

bool mayBeWaiting(const Frame& frame)
{
    const bool isCall = isOperator(frame.kind) || frame.name.starts_with("<built-in");
    constexpr std::array kWaitingWords{"wait", "c10d", "run_backward"};
    return !isCall || std::ranges::any_of(kWaitingWords, [&](const char* word) { return contains(frame.name, word); });
}

std::vector<Nanos> heldByCall(const Capture& capture, const Rank& rank, const Progress& progress)
{
    const std::vector<Collective>& calls = rank.collectives.calls;
    std::vector<Nanos> held(calls.size());
    if (calls.empty())
        return held;
    GpuHolds holds(capture, rank, progress, held);
    sweepGpus(rank, progress, [&](const GpuStretch& stretch) { holds.visit(stretch); });
    addHoldsOnCpus(capture, rank, progress, held);
    for (std::size_t i = 0; i < calls.size(); ++i) {
        // A dump shows no other work.
        if (isFromDump(calls[i]))
            held[i] = calls[i].duration.value_or(0);
    }
    return held;
}

} // namespace ringfire
