#include "core/analysis/path/thread_index.h"

#include <algorithm>

namespace ringfire {

ThreadIndex::ThreadIndex(const Track& thread, const Progress& progress)
    : m_thread(&thread)
    , m_outer(thread.starts.size(), kNone)
{
    for (std::uint32_t row = 1; row < m_outer.size(); ++row) {
        progress.throwIfCancelled(row);
        std::uint32_t outer = row - 1;
        while (outer != kNone && thread.ends[outer] <= thread.ends[row])
            outer = m_outer[outer];
        m_outer[row] = outer;
    }
}

std::size_t ThreadIndex::begunBy(Nanos time) const
{
    return std::ranges::upper_bound(m_thread->starts, time) - m_thread->starts.begin();
}

std::uint32_t ThreadIndex::innermost(std::size_t begun, Nanos time) const
{
    std::uint32_t row = begun == 0 ? kNone : static_cast<std::uint32_t>(begun - 1);
    while (row != kNone && m_thread->ends[row] <= time)
        row = m_outer[row];
    return row;
}

ThreadPiece ThreadIndex::pieceAt(Nanos time) const
{
    const std::size_t begun = begunBy(time);
    ThreadPiece piece{{INT64_MIN, begun < m_outer.size() ? m_thread->starts[begun] : INT64_MAX}};
    if (begun == 0)
        return piece;
    auto row = static_cast<std::uint32_t>(begun - 1);
    piece.range.start = m_thread->starts[row];
    for (; row != kNone && m_thread->ends[row] <= time; row = m_outer[row])
        piece.range.start = m_thread->ends[row];
    if (row != kNone) {
        piece.row = row;
        piece.range.end = std::min(piece.range.end, m_thread->ends[row]);
    }
    return piece;
}

} // namespace ringfire
