#include "core/analysis/operators/compute_formulas.h"

#include <algorithm>

namespace ringfire {
namespace {

void requireShapesToFit(bool fit)
{
    if (!fit)
        throw Uncountable("its shapes do not fit together");
}

/// `batches` products of a `rows` by `depth` matrix and a `depth` by `columns` one.
struct ProductSizes {
    std::int64_t batches = 1, rows = 0, depth = 0, columns = 0;
};

ProductSizes sizesOfProduct(const ProductFormula& formula, const OperatorInputs& inputs)
{
    const std::vector<std::int64_t>& left = inputs.tensor(formula.left).sizes;
    const std::vector<std::int64_t>& right = inputs.tensor(formula.left + 1).sizes;
    const auto isMatrices = [](const std::vector<std::int64_t>& sizes) {
        return sizes.size() == 2 || sizes.size() == 3;
    };
    requireShapesToFit(isMatrices(left) && isMatrices(right) && left.back() == right[right.size() - 2]);
    requireShapesToFit(left.size() == right.size() || formula.offsets != kNoArgument);
    const bool isBatched = left.size() == 3 && right.size() == 3;
    requireShapesToFit(!isBatched || left[0] == right[0]);
    const ProductSizes sizes{isBatched ? left[0] : 1, left[left.size() - 2], left.back(), right.back()};
    const std::int64_t results = checkedElements(std::array{sizes.batches, sizes.rows, sizes.columns});
    const bool hasAddend = formula.left > 0 && inputs.isTensor(0);
    requireShapesToFit(!hasAddend || results == 0 || inputs.tensor(0).elements() <= results);
    return sizes;
}

bool isTransposedConvolution(const ConvolutionFormula& formula, const OperatorInputs& inputs)
{
    return formula.transposed == kNoArgument ? formula.outputPadding != kNoArgument : inputs.flag(formula.transposed);
}

/// One value may stand for all axes.
std::vector<std::int64_t> valuesByAxis(const OperatorInputs& inputs, std::size_t position, std::size_t axes,
                                       std::int64_t least)
{
    std::vector<std::int64_t> values = inputs.integers(position);
    if (values.size() == 1)
        values.assign(axes, std::int64_t{values[0]});
    requireShapesToFit(values.size() == axes && std::ranges::min(values) >= least);
    return values;
}

std::int64_t convolutionOutputElements(const ConvolutionFormula& formula, const OperatorInputs& inputs)
{
    const std::vector<std::int64_t>& input = inputs.tensor(0).sizes;
    const std::vector<std::int64_t>& weight = inputs.tensor(1).sizes;
    requireShapesToFit(input.size() >= 3 && input.size() == weight.size());
    const std::size_t axes = input.size() - 2;
    const auto stride = valuesByAxis(inputs, formula.stride, axes, 1);
    const auto padding = valuesByAxis(inputs, formula.padding, axes, 0);
    const auto dilation = valuesByAxis(inputs, formula.dilation, axes, 1);
    const bool isTransposed = isTransposedConvolution(formula, inputs);
    const auto added = isTransposed ? valuesByAxis(inputs, formula.outputPadding, axes, 0) : padding;
    const std::int64_t channels =
        isTransposed ? checkedProduct({weight[1], inputs.integer(formula.groups)}) : weight[0];
    requireShapesToFit(channels >= 0
                       && (isTransposed ? input[1] == weight[0] : weight[1] > 0 && input[1] % weight[1] == 0));

    std::int64_t elements = checkedProduct({input[0], channels});
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::int64_t reach = checkedSum({checkedProduct({dilation[axis], weight[axis + 2] - 1}), 1});
        const std::int64_t room = isTransposed ? checkedSum({checkedProduct({input[axis + 2] - 1, stride[axis]}), reach,
                                                             added[axis], -2 * padding[axis], -1})
                                               : checkedSum({input[axis + 2], 2 * padding[axis], -reach});
        requireShapesToFit(room >= 0);
        elements = checkedProduct({elements, (isTransposed ? room : room / stride[axis]) + 1});
    }
    return elements;
}

/// Each of `elements` meets one filter of the weight, which is already as small as the groups make it.
std::int64_t flopsOfFilters(std::int64_t elements, const InputTensor& weight)
{
    requireShapesToFit(weight.sizes.size() >= 3);
    return checkedProduct({2, elements, productOfSizes(std::span(weight.sizes).subspan(1))});
}

/// Of the input, the weight and the bias.
std::vector<bool> wantedGradients(const OperatorInputs& inputs)
{
    constexpr std::size_t kMask = 10;
    std::vector<bool> wanted = inputs.flags(kMask);
    requireShapesToFit(wanted.size() == 3);
    const std::size_t axes = inputs.tensor(2).sizes.size();
    requireShapesToFit(inputs.tensor(0).sizes.size() == axes && inputs.tensor(1).sizes.size() == axes);
    return wanted;
}

bool hasAttentionWindow(const OperatorInputs& inputs, std::size_t position, std::int64_t least)
{
    return inputs[position].kind == OperatorInput::Kind::Scalar && inputs.integer(position) >= least;
}

} // namespace

std::int64_t ProductFormula::flops(const OperatorInputs& inputs) const
{
    const ProductSizes sizes = sizesOfProduct(*this, inputs);
    const TensorType* type = inputs.tensor(left).type;
    if (type && type->typeClass == TypeClass::Complex)
        throw Uncountable("the FLOPs of complex numbers are not counted");
    const std::int64_t valuesInElement = type && type->name.ends_with("_x2") ? 2 : 1;
    return checkedProduct({2, sizes.batches, sizes.rows, sizes.depth, valuesInElement, sizes.columns});
}

Bytes ProductFormula::bytes(const OperatorInputs& inputs) const
{
    ProductSizes sizes = sizesOfProduct(*this, inputs);
    // Groups that share out the depth each have a whole result.
    if (offsets != kNoArgument && inputs.tensor(left).sizes.size() == 2 && inputs.tensor(left + 1).sizes.size() == 2)
        sizes.batches = inputs.tensor(offsets).elements();
    const InputTensor* out = inputs.out(arguments);
    const bool isOlder = inputs[olderResultType].kind == OperatorInput::Kind::Scalar;
    const TensorType* chosen = out ? &out->knownType() : inputs.chosenType(isOlder ? olderResultType : resultType);
    const TensorType& result = chosen ? *chosen : inputs.tensor(left).knownType();
    return checkedSum(
        {inputs.storedBytes(0, arguments), checkedProduct({sizes.batches, sizes.rows, sizes.columns, result.size})});
}

std::int64_t ConvolutionFormula::flops(const OperatorInputs& inputs) const
{
    const std::int64_t output = convolutionOutputElements(*this, inputs);
    return flopsOfFilters(isTransposedConvolution(*this, inputs) ? inputs.tensor(0).elements() : output,
                          inputs.tensor(1));
}

Bytes ConvolutionFormula::bytes(const OperatorInputs& inputs) const
{
    return checkedSum({inputs.storedBytes(0, stride),
                       checkedProduct({convolutionOutputElements(*this, inputs), inputs.tensor(0).knownType().size})});
}

std::int64_t ConvolutionBackwardFormula::flops(const OperatorInputs& inputs)
{
    constexpr std::size_t kTransposed = 7;
    const std::vector<bool> wanted = wantedGradients(inputs);
    const std::int64_t ofOne =
        flopsOfFilters(inputs.tensor(inputs.flag(kTransposed) ? 1 : 0).elements(), inputs.tensor(2));
    return checkedProduct({ofOne, std::count(wanted.begin(), wanted.begin() + 2, true)});
}

Bytes ConvolutionBackwardFormula::bytes(const OperatorInputs& inputs)
{
    // Either gradient reads one of the input and the weight, and writes the like of the other.
    const std::vector<bool> wanted = wantedGradients(inputs);
    const Bytes ofEach = inputs.storedBytes(1, 3);
    return checkedSum({inputs.tensor(0).storedBytes(), wanted[0] ? ofEach : 0, wanted[1] ? ofEach : 0});
}

std::int64_t ConvolutionInputGradientFormula::flops(const OperatorInputs& inputs)
{
    return flopsOfFilters(inputs.tensor(1).elements(), inputs.tensor(2));
}

Bytes ConvolutionInputGradientFormula::bytes(const OperatorInputs& inputs)
{
    const std::vector<std::int64_t> input = inputs.integers(0);
    requireShapesToFit(!input.empty() && std::ranges::min(input) >= 0);
    return checkedSum(
        {inputs.storedBytes(1, 3), checkedProduct({productOfSizes(input), inputs.tensor(1).knownType().size})});
}

std::int64_t AttentionFormula::flops(const OperatorInputs& inputs) const
{
    const std::size_t first = isBackward ? 1 : 0;
    const std::vector<std::int64_t>& query = inputs.tensor(first).sizes;
    const std::vector<std::int64_t>& key = inputs.tensor(first + 1).sizes;
    const std::vector<std::int64_t>& value = inputs.tensor(first + 2).sizes;
    if (inputs.isTensor(packing) && inputs.tensor(packing).elements() > 1)
        throw Uncountable("its sequences are packed, and their lengths are not recorded");
    const std::size_t sequence = layout == Layout::BSHD ? 1 : 2;
    requireShapesToFit(query.size() == 4 && key.size() == 4 && value.size() == 4);
    requireShapesToFit(query[3] == key[3] && key[sequence] == value[sequence]);
    requireShapesToFit(query[0] == key[0] && key[0] == value[0]);

    const bool isCausal = causalIsNumber ? inputs.integer(causal) != 0 : inputs.flag(causal);
    if (isCausal && query[sequence] != key[sequence])
        throw Uncountable("it is causal with sequences of two lengths, whose alignment is not counted");
    // Flash attention, which has two windows, writes -1 for none, and the others write 0.
    const std::int64_t smallestWindow = rightWindow == kNoArgument ? 1 : 0;
    if (hasAttentionWindow(inputs, window, smallestWindow) || (!isCausal && hasAttentionWindow(inputs, rightWindow, 0)))
        throw Uncountable("it has a sliding window, which is not counted");
    // Backward forms the scores again, and then the gradients of the query, the key, the weights and the value.
    const std::int64_t depth = isBackward ? 3 * query[3] + 2 * value[3] : query[3] + value[3];
    return checkedProduct({isCausal ? 1 : 2, query[0], query[1], query[2], key[sequence], depth});
}

Bytes AttentionFormula::bytes(const OperatorInputs& inputs) const
{
    const std::size_t first = isBackward ? 1 : 0;
    const InputTensor& query = inputs.tensor(first);
    const InputTensor& key = inputs.tensor(first + 1);
    const InputTensor& value = inputs.tensor(first + 2);
    requireShapesToFit(query.sizes.size() >= 3 && value.sizes.size() == query.sizes.size());
    const std::int64_t queries = productOfSizes(std::span(query.sizes).first(query.sizes.size() - 1));
    const std::int64_t written = isBackward ? checkedSum({query.elements(), key.elements(), value.elements()})
                                            : checkedProduct({queries, value.sizes.back()});
    return checkedSum({inputs.storedBytes(0, inputs.size()), checkedProduct({written, query.knownType().size})});
}

} // namespace ringfire
