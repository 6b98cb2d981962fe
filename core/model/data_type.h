#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ringfire {

enum class DataType : std::uint8_t { Int8, Uint8, Int32, Uint32, Int64, Uint64, Half, Float, Double, BFloat16 };

/// As nccl-tests spells them, by DataType.
constexpr std::array<std::string_view, 10> kDataTypeNames{"int8",   "uint8", "int32", "uint32", "int64",
                                                          "uint64", "half",  "float", "double", "bfloat16"};

constexpr std::string_view dataTypeName(DataType type)
{
    return kDataTypeNames[static_cast<std::size_t>(type)];
}

constexpr std::size_t elementSize(DataType type)
{
    return std::array<std::size_t, 10>{1, 1, 4, 4, 8, 8, 2, 4, 8, 2}[static_cast<std::size_t>(type)];
}

constexpr std::optional<DataType> dataTypeNamed(std::string_view name)
{
    for (std::size_t i = 0; i < kDataTypeNames.size(); ++i) {
        if (kDataTypeNames[i] == name)
            return static_cast<DataType>(i);
    }
    return std::nullopt;
}

} // namespace ringfire
