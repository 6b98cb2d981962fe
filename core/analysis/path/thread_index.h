#pragma once

#include "core/base/progress.h"
#include "core/model/track.h"

namespace ringfire {

/// A stretch of a thread in which the innermost open event stays the same.
struct ThreadPiece {
    TimeRange range;
    std::optional<std::uint32_t> row; ///< nothing where no event is open
};

/// Tells what a thread was doing at any time. The track must outlive it.
class ThreadIndex {
public:
    ThreadIndex(const Track& thread, const Progress& progress);

    /// Before the first event it starts at INT64_MIN, and after the last it ends at INT64_MAX.
    [[nodiscard]] ThreadPiece pieceAt(Nanos time) const;

    /// Visits the pieces of `range` in order, cut to it.
    void forEachPiece(TimeRange range, auto visit) const
    {
        std::size_t begun = begunBy(range.start);
        std::uint32_t open = innermost(begun, range.start);
        for (Nanos now = range.start; now < range.end;) {
            const Nanos nextStart = begun < m_outer.size() ? m_thread->starts[begun] : INT64_MAX;
            const Nanos until = std::min({range.end, nextStart, open == kNone ? INT64_MAX : m_thread->ends[open]});
            visit(ThreadPiece{{now, until}, open == kNone ? std::nullopt : std::optional(open)});
            now = until;
            while (begun < m_outer.size() && m_thread->starts[begun] <= now)
                open = static_cast<std::uint32_t>(begun++);
            while (open != kNone && m_thread->ends[open] <= now)
                open = m_outer[open];
        }
    }

private:
    static constexpr std::uint32_t kNone = UINT32_MAX;

    [[nodiscard]] std::size_t begunBy(Nanos time) const;
    [[nodiscard]] std::uint32_t innermost(std::size_t begun, Nanos time) const;

    const Track* m_thread;
    std::vector<std::uint32_t> m_outer; ///< by row: the latest event before it that outlasts it
};

} // namespace ringfire
