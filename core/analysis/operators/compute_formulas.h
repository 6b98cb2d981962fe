#pragma once

#include "core/analysis/operators/operator_inputs.h"

// The formulas that count FLOPs. A multiply-add is two. Their fields are the positions of arguments in an operator's
// schema, and their members throw Uncountable.

namespace ringfire {

/// The position of an argument that an operator does not have.
constexpr std::size_t kNoArgument = 255;

/// A product of two matrices, or of two batches of them. Adding a bias is free.
struct ProductFormula {
    std::size_t left = 0; ///< the right one follows it
    std::size_t arguments = 2;
    std::size_t resultType = kNoArgument, olderResultType = kNoArgument;
    /// Of a grouped product, in which a 2-D operand is cut into the groups.
    std::size_t offsets = kNoArgument;

    [[nodiscard]] std::int64_t flops(const OperatorInputs& inputs) const;
    [[nodiscard]] Bytes bytes(const OperatorInputs& inputs) const;
};

/// The input comes first, and then the weight.
struct ConvolutionFormula {
    std::size_t stride = kNoArgument, padding = kNoArgument, dilation = kNoArgument;
    /// Without a flag, the operator is transposed if it has an output padding.
    std::size_t transposed = kNoArgument, outputPadding = kNoArgument, groups = kNoArgument;

    [[nodiscard]] std::int64_t flops(const OperatorInputs& inputs) const;
    [[nodiscard]] Bytes bytes(const OperatorInputs& inputs) const;
};

/// aten::convolution_backward, which gives the gradients that its last argument asks for.
struct ConvolutionBackwardFormula {
    [[nodiscard]] static std::int64_t flops(const OperatorInputs& inputs);
    [[nodiscard]] static Bytes bytes(const OperatorInputs& inputs);
};

/// The gradient of the input alone, from the input's sizes, the output's gradient and the weight.
struct ConvolutionInputGradientFormula {
    [[nodiscard]] static std::int64_t flops(const OperatorInputs& inputs);
    [[nodiscard]] static Bytes bytes(const OperatorInputs& inputs);
};

/// Query, key and value come first, or in backward after the gradient.
struct AttentionFormula {
    enum class Layout : std::uint8_t { BSHD, BHSD };

    Layout layout = Layout::BHSD;
    bool isBackward = false;
    std::size_t causal = kNoArgument;
    bool causalIsNumber = false; ///< 0 for no mask
    std::size_t packing = kNoArgument; ///< the cumulative lengths of packed sequences
    std::size_t window = kNoArgument, rightWindow = kNoArgument;

    [[nodiscard]] std::int64_t flops(const OperatorInputs& inputs) const;
    [[nodiscard]] Bytes bytes(const OperatorInputs& inputs) const;
};

} // namespace ringfire
