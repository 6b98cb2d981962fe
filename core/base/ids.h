#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ringfire {

enum class StringId : std::uint32_t {};
enum class FrameId : std::uint32_t {};
enum class NodeId : std::uint32_t {};

template <typename Id>
    requires std::is_enum_v<Id>
constexpr std::size_t toIndex(Id id)
{
    return static_cast<std::size_t>(id);
}

template <typename Id>
    requires std::is_enum_v<Id>
constexpr Id toId(std::size_t index)
{
    return static_cast<Id>(index);
}

} // namespace ringfire
