#pragma once

#include "core/analysis/operators/operator_inputs.h"

#include <array>

namespace ringfire {

enum class OperatorFamily : std::uint8_t {
    MatrixProduct,
    Convolution,
    Attention,
    Norm,
    Elementwise,
    Reduction,
    Triton,
    Copy, ///< it ran nothing but copies and memsets
    Communication,
    Other
};
/// By OperatorFamily.
constexpr std::array<std::string_view, 10> kOperatorFamilyNames{"matrix product", "convolution", "attention", "norm",
                                                                "elementwise",    "reduction",   "triton",    "copy",
                                                                "communication",  "other"};

/// Whether arithmetic may be what limits it, so that its bytes alone say nothing of how fast it could be.
constexpr bool countsFlops(OperatorFamily family)
{
    return family <= OperatorFamily::Attention;
}

/// What one call has to do.
struct OperatorCost {
    OperatorFamily family = OperatorFamily::Other;
    std::string_view dtype; ///< of its main operand: "bfloat16". Empty if unknown
    std::optional<std::int64_t> flops;
    std::optional<Bytes> bytes;
    bool isEstimate = false;
    std::string note; ///< why a figure is missing or an estimate, as a clause: "its shapes are malformed"
};

/// Whatever the inputs hold, this gives unknown figures and a note rather than an error.
OperatorCost costOf(std::string_view name, const InputLists& recorded);

/// Those in the table, without their in-place forms.
std::vector<std::string_view> operatorsWithFormulas();

} // namespace ringfire
