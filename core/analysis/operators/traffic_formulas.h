#pragma once

#include "core/analysis/operators/compute_formulas.h"

// The formulas that count only bytes: each input read once, and each result written once.

namespace ringfire {

/// How the type of a result follows from those of the inputs.
enum class ResultRule : std::uint8_t {
    Promoted,
    Floating, ///< integers give float32
    Widened, ///< integers give int64
    Bool,
    Index
};

struct ElementwiseFormula {
    std::size_t operands = 1; ///< the leading arguments that can be tensors
    ResultRule result = ResultRule::Promoted;
    bool isInPlace = false;
    bool readsTarget = true;

    [[nodiscard]] Bytes bytes(const OperatorInputs& inputs) const;
};

struct ReductionFormula {
    ResultRule result = ResultRule::Promoted;
    std::size_t axes = 1; ///< the overload that ends with this argument reduces all of them
    std::size_t resultType = kNoArgument;
    bool givesIndices = false; ///< beside the values, if it has an axis

    [[nodiscard]] Bytes bytes(const OperatorInputs& inputs) const;
};

/// Norms and softmax, which pass over tensors as large as their first.
struct NormFormula {
    int passes = 2; ///< the last writes the result
    std::size_t halfToFloat = kNoArgument;
    std::size_t resultType = kNoArgument;

    [[nodiscard]] Bytes bytes(const OperatorInputs& inputs) const;
};

/// A kernel of Inductor, whose arguments include its results.
struct TritonFormula {
    [[nodiscard]] static Bytes bytes(const OperatorInputs& inputs);
};

} // namespace ringfire
