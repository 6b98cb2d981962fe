#pragma once

#include "core/base/error.h"

#include <fmt/core.h>

#include <concepts>
#include <cstdint>
#include <utility>

namespace ringfire {

/// The integer in a value of nlohmann's, whose own get() would wrap or truncate one that does not fit. Throws an Error
/// that names the key.
template <std::integral T>
T integerFromJson(const auto& value, std::string_view key)
{
    const bool fits = value.is_number_unsigned()
        ? std::in_range<T>(value.template get<std::uint64_t>())
        : value.is_number_integer() && std::in_range<T>(value.template get<std::int64_t>());
    if (!fits)
        throw Error(fmt::format("\"{}\" has a value that is no whole number, or is out of range", key));
    return value.template get<T>();
}

} // namespace ringfire
