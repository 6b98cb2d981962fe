#include "core/analysis/collectives/wait_caused.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace ringfire {

WaitCaused::Heights::Heights(std::vector<Nanos> values)
    : m_falling(std::move(values))
    , m_sums(m_falling.size() + 1)
{
    std::ranges::sort(m_falling, std::greater());
    std::partial_sum(m_falling.begin(), m_falling.end(), m_sums.begin() + 1);
}

Nanos WaitCaused::Heights::above(Nanos level) const
{
    const std::ptrdiff_t count = std::ranges::lower_bound(m_falling, level, std::greater()) - m_falling.begin();
    return m_sums[count] - count * level;
}

WaitCaused::WaitCaused(std::vector<Call> calls)
{
    std::ranges::sort(calls, std::greater(), &Call::wait);
    std::vector<Nanos> times(calls.size());
    std::ranges::transform(calls, times.begin(), &Call::wait);
    m_waits = Heights(times);
    std::ranges::transform(calls, times.begin(), [](const Call& call) { return call.wait - call.held; });
    m_unheldWaits = Heights(std::move(times));
    // The late call itself is held up least, by nothing, so counting from the longest leaves it out.
    const std::size_t others = calls.size() - 1;
    m_lowerMiddle = boundsOfNthLongest(calls, others - (others - 1) / 2);
    m_upperMiddle = boundsOfNthLongest(calls, others - others / 2);
}

Nanos WaitCaused::sum(Nanos wait) const
{
    return m_waits.above(wait) - m_unheldWaits.above(wait);
}

Nanos WaitCaused::median(Nanos wait) const
{
    const Nanos lower = nthLongest(m_lowerMiddle, wait);
    return lower + (nthLongest(m_upperMiddle, wait) - lower) / 2;
}

/// Each bound says that `n` calls waited at least so long and held at least so much. The waits fall, and the rest
/// rises.
std::vector<WaitCaused::Call> WaitCaused::boundsOfNthLongest(const std::vector<Call>& byFallingWait, std::size_t n)
{
    std::priority_queue<Nanos, std::vector<Nanos>, std::greater<>> mostHeld;
    std::vector<Call> bounds;
    for (const Call& call : byFallingWait) {
        mostHeld.push(call.held);
        if (mostHeld.size() > n)
            mostHeld.pop();
        if (mostHeld.size() == n)
            bounds.push_back({call.wait, mostHeld.top()});
    }
    return bounds;
}

/// The best bound is on one side of the place where the wait takes over as the limit.
Nanos WaitCaused::nthLongest(const std::vector<Call>& bounds, Nanos wait)
{
    const auto isLimitedByHeld = [&](const Call& bound) { return bound.held < bound.wait - wait; };
    const auto turn = std::ranges::partition_point(bounds, isLimitedByHeld);
    const Nanos before = turn == bounds.begin() ? 0 : turn[-1].held;
    const Nanos after = turn == bounds.end() ? 0 : turn->wait - wait;
    return std::max({before, after, Nanos{0}});
}

} // namespace ringfire
