#pragma once

#include "core/model/track.h"

namespace ringfire {

/// The work of a stream as one sequence. Where two works overlap, the later one starts when the earlier has ended.
class StreamOrder {
public:
    explicit StreamOrder(const GpuTrack& stream);

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(m_ends.size()); }
    [[nodiscard]] Nanos startOf(std::uint32_t row) const;
    [[nodiscard]] Nanos endOf(std::uint32_t row) const { return m_ends[row]; }
    /// When it was launched. Work without a launch came with the work before it, and INT64_MIN is before the recording.
    [[nodiscard]] Nanos launchedAt(std::uint32_t row) const { return m_launched[row]; }

    /// How many works had been launched before `time`.
    [[nodiscard]] std::uint32_t launchedBefore(Nanos time) const;
    [[nodiscard]] std::uint32_t endedBy(Nanos time) const;

private:
    const GpuTrack* m_stream;
    std::vector<Nanos> m_launched, m_ends; ///< neither ever falls
};

} // namespace ringfire
