#pragma once

#include "core/base/units.h"

#include <vector>

namespace ringfire {

/// How long the other calls of a match were held up by one that came late: each by as much as it waited longer, and by
/// no more than it set its rank back. A match can have many late calls, so an answer visits none of the others.
class WaitCaused {
public:
    struct Call {
        Nanos wait = 0;
        Nanos held = 0; ///< how long it set its rank back
    };

    /// All the calls of a match, which are at least two.
    explicit WaitCaused(std::vector<Call> calls);

    /// Over the other calls. `wait` is that of the late one.
    [[nodiscard]] Nanos sum(Nanos wait) const;
    [[nodiscard]] Nanos median(Nanos wait) const;

private:
    /// Values that tell by how much they exceed a level in all.
    class Heights {
    public:
        explicit Heights(std::vector<Nanos> values = {});
        [[nodiscard]] Nanos above(Nanos level) const;

    private:
        std::vector<Nanos> m_falling;
        std::vector<Nanos> m_sums; ///< of the first 0, 1, 2 and so on
    };

    static std::vector<Call> boundsOfNthLongest(const std::vector<Call>& byFallingWait, std::size_t n);
    static Nanos nthLongest(const std::vector<Call>& bounds, Nanos wait);

    Heights m_waits;
    Heights m_unheldWaits; ///< each wait less what it held
    std::vector<Call> m_lowerMiddle, m_upperMiddle; ///< from boundsOfNthLongest()
};

} // namespace ringfire
