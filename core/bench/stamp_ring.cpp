#include "core/bench/stamp_ring.h"

#include <algorithm>
#include <atomic>
#include <bit>

namespace ringfire::bench {

void StampRing::clear() const
{
    std::ranges::fill(m_words, 0);
}

void StampRing::write(std::uint64_t sequence, std::uint64_t time) const
{
    std::atomic_ref(m_words[sequence % m_words.size()])
        .store(packStamp(sequence, time, std::countr_zero(m_words.size())), std::memory_order_relaxed);
}

StampRing::Reading StampRing::read(std::uint64_t sequence) const
{
    const std::uint64_t word = std::atomic_ref(m_words[sequence % m_words.size()]).load(std::memory_order_relaxed);
    const std::uint64_t tag = word >> 48;
    const std::uint64_t lapsAhead = (tag + kLapTags - lapTag(sequence, std::countr_zero(m_words.size()))) % kLapTags;
    if (tag == 0 || lapsAhead > kLapTags / 2)
        return {Reading::State::Pending, 0};
    return {lapsAhead == 0 ? Reading::State::Valid : Reading::State::Lost, word & kStampTimeMask};
}

} // namespace ringfire::bench
