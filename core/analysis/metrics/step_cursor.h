#pragma once

#include "core/model/capture.h"

#include <algorithm>

namespace ringfire {

/// Rank::stepAt for a pass over events, most of which lie in the same step as the one before.
class StepCursor {
public:
    explicit StepCursor(const Rank& rank)
        : m_rank(rank)
    {
    }

    const std::optional<std::int64_t>& stepAt(Nanos time)
    {
        if (time < m_alike.start || time >= m_alike.end)
            moveTo(time);
        return m_step;
    }

private:
    void moveTo(Nanos time)
    {
        const std::vector<Step>& steps = m_rank.steps;
        const auto next = std::ranges::upper_bound(steps, time, {}, [](const Step& step) { return step.range.start; });
        m_step.reset();
        m_alike = {INT64_MIN, next == steps.end() ? INT64_MAX : next->range.start};
        if (next == steps.begin())
            return;
        const Step& last = next[-1];
        if (last.range.contains(time)) {
            m_step = last.number;
            m_alike = {last.range.start, std::min(last.range.end, m_alike.end)};
        } else {
            m_alike.start = time;
        }
    }

    const Rank& m_rank;
    TimeRange m_alike; ///< times that are known to lie in m_step
    std::optional<std::int64_t> m_step;
};

} // namespace ringfire
