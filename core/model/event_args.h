#pragma once

#include "core/base/text_table.h"
#include "core/base/units.h"

#include <array>
#include <vector>

namespace ringfire {

enum class ArgsId : std::uint32_t {};
constexpr ArgsId kNoArgs{0};

using LaunchShape = std::array<std::uint32_t, 3>;

/// The arguments of an event that analyses need in bulk. They repeat, so events share them. All others are read on
/// demand, from an ArgumentSource.
struct EventArgs {
    // JSON lists with an entry for each input of an operator, written without spaces: [[8,16],[]].
    StringId shapes = kNoText;
    StringId types = kNoText;
    StringId strides = kNoText;
    StringId concreteInputs = kNoText;
    /// A graph's kernel has the lists of the operator that was captured. This is set on all but the first kernel of
    /// one call of that operator.
    bool continuesOperator = false;
    // Of a kernel.
    std::optional<LaunchShape> grid, block;
    std::optional<std::uint32_t> registers; ///< for each thread
    std::optional<Bytes> sharedMemory; ///< static and dynamic together
    std::optional<Bytes> bytes; ///< of a copy or a memset
    /// What Inductor says that one of its kernels does.
    std::optional<std::int64_t> statedFlops, statedBytes;

    auto operator<=>(const EventArgs&) const = default;
};

/// The distinct arguments of one rank's events.
struct ArgsPool {
    TextTable text;
    std::vector<EventArgs> rows{EventArgs()}; ///< by ArgsId

    [[nodiscard]] const EventArgs& operator[](ArgsId id) const { return rows[toIndex(id)]; }
};

} // namespace ringfire
