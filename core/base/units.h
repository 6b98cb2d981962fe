#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ringfire {

using Nanos = std::int64_t;
using Bytes = std::int64_t;
/// An amount in the Unit of some metric.
using Weight = std::int64_t;

/// An earlier time is not of a clock that counts from the Unix epoch.
constexpr Nanos kSeptember2001 = 1'000'000'000'000'000'000;

enum class Unit : std::uint8_t { Time, Size, Count };

/// The half-open interval [start, end).
struct TimeRange {
    Nanos start = 0;
    Nanos end = 0;

    [[nodiscard]] bool contains(Nanos time) const { return start <= time && time < end; }
    bool operator==(const TimeRange&) const = default;
};

std::string_view unitName(Unit unit);

/// Times and sizes get three significant digits and a unit; counts are exact.
std::string formatWeight(Weight weight, Unit unit);
/// "16.1 ms".
std::string formatTime(Nanos time);
std::string formatCount(std::int64_t count);
/// "1 rank", "2 ranks".
std::string formatCount(std::size_t count, std::string_view noun);
/// A percentage that reads 0% or 100% only when it is exactly that.
std::string formatShare(Weight part, Weight whole);

} // namespace ringfire
