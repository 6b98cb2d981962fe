#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ringfire {

/// A bound on input, set well above what real captures hold. docs/limits.md lists them.
struct Limit {
    std::string_view name;
    std::size_t most;

    /// Throws an Error that names the limit if `value` is past it.
    void check(std::size_t value) const
    {
        if (value > most)
            refuse();
    }
    [[noreturn]] void refuse() const;
};

namespace limits {
constexpr Limit kEventBytes{"bytes in one event or line", std::size_t{64} << 20};
constexpr Limit kNesting{"levels of nesting", 1000};
constexpr Limit kStackDepth{"frames in one stack", 10'000};
constexpr Limit kLogBytes{"bytes in a log", std::size_t{64} << 30};
constexpr Limit kRules{"rules in one set", 10'000};
constexpr Limit kPatternBytes{"bytes in one pattern", 16'384};
constexpr Limit kRuleFileBytes{"bytes in a rule file", std::size_t{16} << 20};
constexpr Limit kPickleString{"bytes in one string of a pickle", std::size_t{64} << 20};
constexpr Limit kPickleObjects{"objects of one type, or memo entries, in a pickle", 200'000'000};
constexpr Limit kPickleItems{"items in a pickle's lists and dicts", 1'000'000'000};
constexpr Limit kPickleStack{"values waiting on a pickle's stack", 50'000'000};
constexpr Limit kPickleExpansion{"values for each byte of a pickle, once its sharing is expanded", 10'000};
/// A larger rank, or size of a group, is taken for damage.
constexpr int kMostRanks = 1 << 20;
/// An event that claims more never ended: its end was never set, or is the clock's own value.
constexpr std::int64_t kLongestEventNs = std::int64_t{30} * 24 * 3600 * 1'000'000'000;
} // namespace limits

} // namespace ringfire
