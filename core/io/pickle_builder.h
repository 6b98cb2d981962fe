#pragma once

#include "core/io/pickle.h"

namespace ringfire {

/// Makes the values of a Pickle, and keeps them within the limits.
class PickleBuilder {
public:
    PickleValue integer(std::int64_t number)
    {
        const bool isSmall = number >= 0 && number < (std::int64_t{1} << PickleValue::kIndexBits);
        return isSmall ? PickleValue(PickleValue::Type::SmallInteger, number)
                       : wide(PickleValue::Type::Integer, number);
    }
    /// An Integer, or a Float by its bits.
    PickleValue wide(PickleValue::Type type, std::int64_t bits)
    {
        limits::kPickleObjects.check(m_pickle.m_numbers.size());
        m_pickle.m_numbers.push(bits);
        return {type, m_pickle.m_numbers.size() - 1};
    }
    PickleValue container(PickleValue::Type type)
    {
        limits::kPickleObjects.check(m_pickle.m_containers.size());
        m_pickle.m_containers.push({});
        return {type, m_pickle.m_containers.size() - 1};
    }
    PickleValue string(std::string_view text);
    /// Adds to a list or a dict, when `bytesRead` of the file have been read.
    void fill(PickleValue target, std::span<const PickleValue> items, std::uint64_t bytesRead);
    Pickle finish(PickleValue root, std::uint64_t bytes);
    /// Closes what a truncated pickle left open on its stack. Nothing if that holds no finished record.
    std::optional<Pickle> salvage(std::span<const PickleValue> stack, std::span<const std::size_t> marks,
                                  std::uint64_t bytes);

private:
    void nest(Pickle::Container& parent, std::span<const PickleValue> items);
    void store(PickleValue target, std::span<const PickleValue> items);

    Pickle m_pickle;
    PickleValue m_lastString;
    std::size_t m_itemCount = 0;
    /// By a hash of its items, the first list that had them. Each event of a snapshot has a list of frames,
    /// but a million events have only some thousand different ones.
    absl::flat_hash_map<std::size_t, Pickle::Container> m_lists;
};

} // namespace ringfire
