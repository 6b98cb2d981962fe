#include "core/analysis/operators/traffic_formulas.h"

#include <algorithm>

namespace ringfire {
namespace {

/// Of two types that are alike in their right to decide, as torch.promote_types gives it.
const TensorType& promotedType(const TensorType& a, const TensorType& b)
{
    if (a.typeClass != b.typeClass)
        return a.typeClass > b.typeClass ? a : b;
    if (a.size != b.size || &a == &b)
        return a.size > b.size ? a : b;
    return *tensorTypeNamed(a.typeClass == TypeClass::Integer ? "int16" : "float32");
}

/// A tensor without axes, or a number, changes the type only if it is of a higher class.
const TensorType& typeOfOperands(const OperatorInputs& inputs, std::size_t operands)
{
    const TensorType* ofTensors = nullptr;
    const TensorType* ofScalars = nullptr;
    for (std::size_t position = 0; position < operands; ++position) {
        const bool isFraction = inputs[position].value.find('.') != std::string::npos;
        if (!inputs.isTensor(position) && !isFraction)
            continue;
        const TensorType* type = isFraction ? tensorTypeNamed("float32") : &inputs.tensor(position).knownType();
        const bool hasAxes = !isFraction && !inputs.tensor(position).sizes.empty();
        // Python's floats are recorded as doubles, and compute as float32.
        if (!hasAxes && position > 0 && type->name == "float64")
            type = tensorTypeNamed("float32");
        const TensorType*& sofar = hasAxes ? ofTensors : ofScalars;
        sofar = sofar ? &promotedType(*sofar, *type) : type;
    }
    if (ofTensors && (!ofScalars || ofScalars->typeClass <= ofTensors->typeClass))
        return *ofTensors;
    return ofScalars ? *ofScalars : inputs.tensor(0).knownType();
}

Bytes sizeOfResultElement(ResultRule rule, const TensorType& operands)
{
    const bool isWhole = operands.typeClass <= TypeClass::Integer;
    switch (rule) {
    case ResultRule::Floating: return isWhole ? 4 : operands.size;
    case ResultRule::Widened: return isWhole ? 8 : operands.size;
    case ResultRule::Bool: return 1;
    case ResultRule::Index: return 8;
    case ResultRule::Promoted: break;
    }
    return operands.size;
}

std::int64_t broadcastElements(const OperatorInputs& inputs, std::size_t operands)
{
    std::vector<std::int64_t> lastFirst;
    for (std::size_t position = 0; position < operands; ++position) {
        if (!inputs.isTensor(position))
            continue;
        const std::vector<std::int64_t>& sizes = inputs.tensor(position).sizes;
        lastFirst.resize(std::max(lastFirst.size(), sizes.size()), 1);
        for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
            const std::int64_t size = sizes[sizes.size() - 1 - axis];
            if (lastFirst[axis] == 1)
                lastFirst[axis] = size;
            else if (size != 1 && size != lastFirst[axis])
                throw Uncountable("its shapes do not broadcast");
        }
    }
    return checkedElements(lastFirst);
}

std::int64_t elementsLeftByReduction(const OperatorInputs& inputs, std::size_t position)
{
    std::vector<std::int64_t> sizes = inputs.tensor(0).sizes;
    if (sizes.size() <= 1 || (inputs.hasValues() && inputs[position].kind == OperatorInput::Kind::Absent))
        return 1;
    const std::vector<std::int64_t> axes = inputs.integers(position);
    const std::int64_t rank = std::ssize(sizes);
    for (const std::int64_t axis : axes) {
        if (axis < -rank || axis >= rank)
            throw Uncountable("it reduces an axis that its input lacks");
        sizes[(axis + rank) % rank] = 1;
    }
    return axes.empty() ? 1 : productOfSizes(sizes);
}

} // namespace

Bytes ElementwiseFormula::bytes(const OperatorInputs& inputs) const
{
    const InputTensor* target = isInPlace ? &inputs.tensor(0) : inputs.out(operands);
    const bool mayRound = !target && result == ResultRule::Floating && inputs.size() > operands;
    if (mayRound && typeOfOperands(inputs, operands).typeClass <= TypeClass::Integer)
        throw Uncountable("its result's type depends on a rounding mode, which is not recorded");
    const Bytes size =
        target ? target->knownType().size : sizeOfResultElement(result, typeOfOperands(inputs, operands));
    return checkedSum({inputs.storedBytes(readsTarget ? 0 : 1, operands),
                       checkedProduct({broadcastElements(inputs, operands), size})});
}

Bytes ReductionFormula::bytes(const OperatorInputs& inputs) const
{
    const InputTensor& input = inputs.tensor(0);
    const InputTensor* out = inputs.out(axes);
    const bool hasAxes = inputs.size() - (out ? 1 : 0) > axes + 1;
    const std::size_t typeAt = hasAxes || resultType == kNoArgument ? resultType : axes;
    const bool hasIndices = givesIndices && hasAxes;
    const TensorType* chosen = out && !hasIndices ? &out->knownType() : inputs.chosenType(typeAt);
    const Bytes size = (chosen ? chosen->size : sizeOfResultElement(result, input.knownType())) + (hasIndices ? 8 : 0);
    return checkedSum(
        {input.storedBytes(), checkedProduct({hasAxes ? elementsLeftByReduction(inputs, axes) : 1, size})});
}

Bytes NormFormula::bytes(const OperatorInputs& inputs) const
{
    const Bytes size = inputs.tensor(0).knownType().size;
    Bytes resultSize = inputs[halfToFloat].value == "True" ? 4 : size;
    if (const TensorType* chosen = inputs[resultType].value.empty() ? nullptr : inputs.chosenType(resultType))
        resultSize = chosen->size;
    return checkedProduct({inputs.tensor(0).elements(), (passes - 1) * size + resultSize});
}

Bytes TritonFormula::bytes(const OperatorInputs& inputs)
{
    const Bytes listed = inputs.storedBytes(0, inputs.size());
    if (listed == 0)
        throw Uncountable("it lists no tensors");
    return listed;
}

} // namespace ringfire
