#pragma once

#include "core/bench/stamp.h"

#include <optional>
#include <span>

namespace ringfire::bench {

/// A view of the slots that stamps are written to. Their number is a power of two. Writers never wait, so
/// a reader that falls a lap behind loses stamps, and can tell.
class StampRing {
public:
    explicit StampRing(std::span<std::uint64_t> words)
        : m_words(words)
    {
    }

    /// Only while nothing writes.
    void clear() const;
    /// What a stamp kernel does, for collectives that run on the host.
    void write(std::uint64_t sequence, std::uint64_t time) const;

    struct Reading {
        enum class State : std::uint8_t { Pending, Valid, Lost };
        State state;
        std::uint64_t time;
    };
    [[nodiscard]] Reading read(std::uint64_t sequence) const;

private:
    std::span<std::uint64_t> m_words;
};

} // namespace ringfire::bench
