#include "core/io/pickle.h"

#include <bit>
#include <cmath>

namespace ringfire {

std::string_view Pickle::text(PickleValue value) const
{
    return value.type() == PickleValue::Type::String ? m_strings[toId<StringId>(value.index())] : std::string_view();
}

PickleValue Pickle::string(std::string_view text) const
{
    const std::optional<StringId> id = m_strings.find(text);
    return id ? PickleValue(PickleValue::Type::String, toIndex(*id)) : PickleValue(PickleValue::Type::Missing, 0);
}

std::optional<std::int64_t> Pickle::rounded(PickleValue value) const
{
    if (value.type() != PickleValue::Type::Float)
        return std::nullopt;
    const auto number = std::bit_cast<double>(m_numbers[value.index()]);
    return std::abs(number) < 9e18 ? std::optional<std::int64_t>(std::llround(number)) : std::nullopt;
}

} // namespace ringfire
