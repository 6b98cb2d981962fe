#pragma once

#include "core/base/growing_array.h"
#include "core/base/string_pool.h"
#include "core/io/input_file.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace ringfire {

/// The refusal of a pickle that would import or call something.
class PickleHoldsCode : public Error {
public:
    using Error::Error;
};

/// A value of a Pickle. Equal strings are equal values, and so are two references to one container.
class PickleValue {
public:
    enum class Type : std::uint8_t {
        Other, ///< None, bytes, or an integer of more than 64 bits
        SmallInteger, ///< booleans too
        Integer,
        Float,
        String,
        List, ///< tuples and sets too
        Dict,
        Missing,
    };
    static constexpr unsigned kIndexBits = 29;

    constexpr PickleValue() = default;
    constexpr PickleValue(Type type, std::size_t index)
        : m_bits(static_cast<std::uint32_t>((toIndex(type) << kIndexBits) | index))
    {
    }

    [[nodiscard]] Type type() const { return toId<Type>(m_bits >> kIndexBits); }
    [[nodiscard]] std::uint32_t index() const { return m_bits & ((1U << kIndexBits) - 1); }
    [[nodiscard]] bool isList() const { return type() == Type::List; }
    [[nodiscard]] bool isDict() const { return type() == Type::Dict; }
    [[nodiscard]] bool isMissing() const { return type() == Type::Missing; }
    bool operator==(const PickleValue&) const = default;

private:
    std::uint32_t m_bits = UINT32_MAX;
};

/// The plain data of a pickle. It has no cycles, and what the file shares is held once. Asking a value for
/// what it is not gives nothing.
class Pickle {
public:
    [[nodiscard]] PickleValue root() const { return m_root; }
    /// The length of the pickle.
    [[nodiscard]] std::uint64_t bytes() const { return m_bytes; }
    /// Whether the file stops before the pickle does.
    [[nodiscard]] bool isTruncated() const { return !m_unfinished.empty(); }
    /// Whether a list or the root was still being written there, and so may lack items.
    [[nodiscard]] bool isUnfinished(PickleValue value) const { return std::ranges::count(m_unfinished, value) > 0; }

    /// An unsigned integer of 64 bits keeps its bits, and a float is rounded.
    [[nodiscard]] std::optional<std::int64_t> integer(PickleValue value) const
    {
        if (value.type() == PickleValue::Type::SmallInteger)
            return value.index();
        return value.type() == PickleValue::Type::Integer ? m_numbers[value.index()] : rounded(value);
    }
    /// Not always valid UTF-8.
    [[nodiscard]] std::string_view text(PickleValue value) const;
    /// Lists of the same values mostly share their storage, so its address makes a good key for a cache.
    [[nodiscard]] std::span<const PickleValue> items(PickleValue list) const
    {
        return list.isList() ? contents(list) : std::span<const PickleValue>();
    }
    /// The value of a string, to compare others with. If the pickle lacks it, one that equals none of them.
    [[nodiscard]] PickleValue string(std::string_view text) const;
    /// What a dict holds under a key, or a missing value.
    [[nodiscard]] PickleValue get(PickleValue dict, PickleValue key) const
    {
        const auto pairs = dict.isDict() ? contents(dict) : std::span<const PickleValue>();
        for (std::size_t end = pairs.size(); end > 0; end -= 2) {
            if (pairs[end - 2] == key)
                return pairs[end - 1];
        }
        return {};
    }
    [[nodiscard]] PickleValue get(PickleValue dict, std::string_view key) const { return get(dict, string(key)); }

private:
    friend class PickleBuilder;

    struct Container {
        std::uint32_t at = 0; ///< where its items start in m_items or, if it is long, an index into m_longItems
        float expanded = 1; ///< how many values it would have if nothing were shared
        std::uint16_t size = 0;
        std::uint16_t depth : 14 = 1;
        std::uint16_t isLong : 1 = 0;
        std::uint16_t isNested : 1 = 0;
    };

    [[nodiscard]] std::span<const PickleValue> contents(PickleValue value) const
    {
        const Container& container = m_containers[value.index()];
        return container.isLong ? std::span(m_longItems[container.at])
                                : std::span(m_items.data() + container.at, container.size);
    }
    [[nodiscard]] std::optional<std::int64_t> rounded(PickleValue value) const;

    PickleValue m_root;
    std::uint64_t m_bytes = 0;
    std::vector<PickleValue> m_unfinished;
    StringPool m_strings;
    GrowingArray<std::int64_t> m_numbers;
    GrowingArray<Container> m_containers;
    GrowingArray<PickleValue> m_items; ///< of a dict: key, value, key, value
    std::vector<std::vector<PickleValue>> m_longItems;
};

/// The words of the Error for a truncated pickle of which nothing can be used.
std::string truncatedBeforeAnyRecord(std::uint64_t bytes);

bool looksLikePickle(std::string_view head);

/// Reads a pickle of protocol 2 to 5 that holds only data. It can run nothing: any other opcode is refused.
/// Of a truncated one it keeps the finished records in the lists of its root.
/// Throws an Error that starts with the place.
Pickle readPickle(InputFile& input);

} // namespace ringfire
