#include "core/bench/numbers.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

namespace ringfire::bench {
namespace {

// The short floats are cut rather than rounded, and a half that overflows stays at the top of its range:
// sums that are checked are exact, and the others only have to take their time.

struct HalfBits {
    using Stored = std::uint16_t;
    static float widen(Stored bits)
    {
        const std::uint32_t size = bits & 0x7FFFU;
        return std::bit_cast<float>((bits & 0x8000U) << 16 | (size < 0x400 ? 0 : (size << 13) + (112U << 23)));
    }
    static Stored narrow(float value)
    {
        const auto bits = std::bit_cast<std::uint32_t>(value);
        const std::uint32_t size = std::clamp((bits & 0x7FFF'FFFFU) >> 13, 112U << 10, (112U << 10) + 0x7BFF);
        return static_cast<Stored>((bits >> 16 & 0x8000) | (size - (112U << 10)));
    }
};

struct BFloatBits {
    using Stored = std::uint16_t;
    static float widen(Stored bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
    static Stored narrow(float value) { return static_cast<Stored>(std::bit_cast<std::uint32_t>(value) >> 16); }
};

template <typename T>
struct PlainBits {
    using Stored = T;
    static T widen(T value) { return value; }
    static T narrow(auto value) { return static_cast<T>(value); }
};

/// Unsigned, so that sums and products wrap around.
template <typename T>
auto wrapping(T value)
{
    if constexpr (std::is_integral_v<T>)
        return static_cast<std::make_unsigned_t<T>>(value);
    else
        return value;
}

void withBitsOf(DataType type, auto visit)
{
    using enum DataType;
    switch (type) {
    case Int8: return visit(PlainBits<std::int8_t>());
    case Uint8: return visit(PlainBits<std::uint8_t>());
    case Int32: return visit(PlainBits<std::int32_t>());
    case Uint32: return visit(PlainBits<std::uint32_t>());
    case Int64: return visit(PlainBits<std::int64_t>());
    case Uint64: return visit(PlainBits<std::uint64_t>());
    case Half: return visit(HalfBits());
    case Float: return visit(PlainBits<float>());
    case Double: return visit(PlainBits<double>());
    case BFloat16: return visit(BFloatBits());
    }
}

} // namespace

int largestExact(DataType type)
{
    if (elementSize(type) == 1)
        return 127;
    return type == DataType::BFloat16 ? 256 : type == DataType::Half ? 2048 : 1 << 24;
}

bool isFloating(DataType type)
{
    using enum DataType;
    return type == Half || type == Float || type == Double || type == BFloat16;
}

void storeNumber(DataType type, double value, std::byte* out)
{
    withBitsOf(type, [&](auto bits) {
        const auto stored = bits.narrow(static_cast<decltype(bits.widen({}))>(value));
        std::memcpy(out, &stored, sizeof stored);
    });
}

void reduceNumbers(DataType type, Reduction reduction, void* out, const void* a, const void* b, std::size_t count)
{
    withBitsOf(type, [&]<typename Bits>(Bits) {
        using Stored = typename Bits::Stored;
        const auto apply = [&](auto combine) {
            for (std::size_t i = 0; i < count; ++i)
                static_cast<Stored*>(out)[i] = Bits::narrow(combine(Bits::widen(static_cast<const Stored*>(a)[i]),
                                                                    Bits::widen(static_cast<const Stored*>(b)[i])));
        };
        switch (reduction) {
        case Reduction::Prod: return apply([](auto x, auto y) { return wrapping(x) * wrapping(y); });
        case Reduction::Max: return apply([](auto x, auto y) { return std::max(x, y); });
        case Reduction::Min: return apply([](auto x, auto y) { return std::min(x, y); });
        default: return apply([](auto x, auto y) { return wrapping(x) + wrapping(y); });
        }
    });
}

void divideNumbers(DataType type, void* numbers, std::size_t count, int divisor)
{
    withBitsOf(type, [&]<typename Bits>(Bits) {
        for (auto& number : std::span(static_cast<typename Bits::Stored*>(numbers), count))
            number = Bits::narrow(Bits::widen(number) / divisor);
    });
}

} // namespace ringfire::bench
