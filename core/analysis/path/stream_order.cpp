#include "core/analysis/path/stream_order.h"

#include <algorithm>

namespace ringfire {

StreamOrder::StreamOrder(const GpuTrack& stream)
    : m_stream(&stream)
    , m_launched(stream.starts.size())
    , m_ends(stream.starts.size())
{
    Nanos launched = INT64_MIN;
    Nanos end = INT64_MIN;
    for (std::size_t row = 0; row < m_ends.size(); ++row) {
        if (stream.launchThreads[row] != GpuTrack::kNoThread)
            launched = std::max(launched, stream.launchTimes[row]);
        end = std::max(end, stream.ends[row]);
        m_launched[row] = launched;
        m_ends[row] = end;
    }
}

Nanos StreamOrder::startOf(std::uint32_t row) const
{
    return row == 0 ? m_stream->starts[0] : std::max(m_stream->starts[row], m_ends[row - 1]);
}

std::uint32_t StreamOrder::launchedBefore(Nanos time) const
{
    return static_cast<std::uint32_t>(std::ranges::lower_bound(m_launched, time) - m_launched.begin());
}

std::uint32_t StreamOrder::endedBy(Nanos time) const
{
    return static_cast<std::uint32_t>(std::ranges::upper_bound(m_ends, time) - m_ends.begin());
}

} // namespace ringfire
