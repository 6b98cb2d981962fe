#include "core/analysis/operators/formulas.h"

#include "core/analysis/operators/traffic_formulas.h"

#include <algorithm>
#include <variant>

namespace ringfire {
namespace {

using Formula =
    std::variant<ProductFormula, ConvolutionFormula, ConvolutionBackwardFormula, ConvolutionInputGradientFormula,
                 AttentionFormula, NormFormula, ElementwiseFormula, ReductionFormula, TritonFormula>;
/// By the alternatives of Formula.
constexpr std::array kFamiliesOfFormulas{
    OperatorFamily::MatrixProduct, OperatorFamily::Convolution, OperatorFamily::Convolution,
    OperatorFamily::Convolution,   OperatorFamily::Attention,   OperatorFamily::Norm,
    OperatorFamily::Elementwise,   OperatorFamily::Reduction,   OperatorFamily::Triton};
static_assert(kFamiliesOfFormulas.size() == std::variant_size_v<Formula>);

struct FormulaRow {
    std::string_view name;
    Formula formula;
};

constexpr auto kBshd = AttentionFormula::Layout::BSHD;
constexpr ConvolutionFormula kGeneralConvolution{
    .stride = 3, .padding = 4, .dilation = 5, .transposed = 6, .outputPadding = 7, .groups = 8};
constexpr ElementwiseFormula kUnary{1}, kBinary{2}, kTernary{3};
constexpr ElementwiseFormula kUnaryToFloat{1, ResultRule::Floating}, kBinaryToFloat{2, ResultRule::Floating};
constexpr ElementwiseFormula kUnaryTest{1, ResultRule::Bool}, kBinaryTest{2, ResultRule::Bool};

/// A row also serves the operator's in-place form, whose name ends in an underscore.
constexpr FormulaRow kFormulas[] = {
    {"aten::mm", ProductFormula{.resultType = 2}},
    {"aten::bmm", ProductFormula{.resultType = 2}},
    {"aten::addmm", ProductFormula{.left = 1, .arguments = 5}},
    {"aten::baddbmm", ProductFormula{.left = 1, .arguments = 5}},
    {"aten::_addmm_activation", ProductFormula{.left = 1, .arguments = 5}},
    {"aten::_scaled_mm", ProductFormula{.arguments = 8, .resultType = 6, .olderResultType = 3}},
    {"aten::_grouped_mm", ProductFormula{.arguments = 5, .resultType = 4, .offsets = 2}},
    {"aten::_scaled_grouped_mm", ProductFormula{.arguments = 9, .resultType = 7, .offsets = 4}},

    {"aten::convolution", kGeneralConvolution},
    {"aten::_convolution", kGeneralConvolution},
    {"aten::convolution_overrideable", kGeneralConvolution},
    {"aten::cudnn_convolution", ConvolutionFormula{.stride = 3, .padding = 2, .dilation = 4}},
    {"aten::cudnn_convolution_relu", ConvolutionFormula{.stride = 3, .padding = 4, .dilation = 5}},
    {"aten::cudnn_convolution_transpose",
     ConvolutionFormula{.stride = 4, .padding = 2, .dilation = 5, .outputPadding = 3, .groups = 6}},
    {"aten::miopen_convolution", ConvolutionFormula{.stride = 4, .padding = 3, .dilation = 5}},
    {"aten::miopen_depthwise_convolution", ConvolutionFormula{.stride = 4, .padding = 3, .dilation = 5}},
    {"aten::miopen_convolution_transpose",
     ConvolutionFormula{.stride = 5, .padding = 3, .dilation = 6, .outputPadding = 4, .groups = 7}},
    {"aten::_conv_depthwise2d", ConvolutionFormula{.stride = 4, .padding = 5, .dilation = 6}},
    {"aten::conv_depthwise3d", ConvolutionFormula{.stride = 4, .padding = 5, .dilation = 6}},
    {"aten::convolution_backward", ConvolutionBackwardFormula{}},
    {"aten::cudnn_convolution_backward_input", ConvolutionInputGradientFormula{}},

    {"aten::_flash_attention_forward",
     AttentionFormula{.layout = kBshd, .causal = 8, .packing = 3, .window = 11, .rightWindow = 12}},
    {"aten::_flash_attention_backward",
     AttentionFormula{
         .layout = kBshd, .isBackward = true, .causal = 11, .packing = 6, .window = 15, .rightWindow = 16}},
    {"aten::_efficient_attention_forward",
     AttentionFormula{.layout = kBshd, .causal = 9, .causalIsNumber = true, .packing = 4, .window = 13}},
    {"aten::_efficient_attention_backward",
     AttentionFormula{
         .layout = kBshd, .isBackward = true, .causal = 14, .causalIsNumber = true, .packing = 6, .window = 18}},
    {"aten::_cudnn_attention_forward", AttentionFormula{.causal = 10, .packing = 4}},
    {"aten::_cudnn_attention_backward", AttentionFormula{.isBackward = true, .causal = 14, .packing = 9}},
    {"aten::_scaled_dot_product_flash_attention", AttentionFormula{.causal = 4}},
    {"aten::_scaled_dot_product_flash_attention_backward",
     AttentionFormula{.isBackward = true, .causal = 11, .packing = 6}},
    {"aten::_scaled_dot_product_efficient_attention", AttentionFormula{.causal = 6}},
    {"aten::_scaled_dot_product_efficient_attention_backward", AttentionFormula{.isBackward = true, .causal = 11}},
    {"aten::_scaled_dot_product_cudnn_attention", AttentionFormula{.causal = 6}},
    {"aten::_scaled_dot_product_cudnn_attention_backward",
     AttentionFormula{.isBackward = true, .causal = 14, .packing = 9}},

    {"aten::native_layer_norm", NormFormula{2}},
    {"aten::native_group_norm", NormFormula{2}},
    {"aten::native_batch_norm", NormFormula{2}},
    {"aten::_native_batch_norm_legit", NormFormula{2}},
    {"aten::cudnn_batch_norm", NormFormula{2}},
    {"aten::miopen_batch_norm", NormFormula{2}},
    {"aten::_fused_rms_norm", NormFormula{2}},
    {"aten::_softmax", NormFormula{.passes = 2, .halfToFloat = 2}},
    {"aten::_log_softmax", NormFormula{.passes = 2, .halfToFloat = 2}},
    {"aten::native_layer_norm_backward", NormFormula{3}},
    {"aten::native_group_norm_backward", NormFormula{3}},
    {"aten::native_batch_norm_backward", NormFormula{3}},
    {"aten::cudnn_batch_norm_backward", NormFormula{3}},
    {"aten::miopen_batch_norm_backward", NormFormula{3}},
    {"aten::_fused_rms_norm_backward", NormFormula{3}},
    {"aten::_softmax_backward_data", NormFormula{.passes = 3, .resultType = 3}},
    {"aten::_log_softmax_backward_data", NormFormula{.passes = 3, .resultType = 3}},

    {"aten::sum", ReductionFormula{.result = ResultRule::Widened, .resultType = 3}},
    {"aten::prod", ReductionFormula{.result = ResultRule::Widened, .resultType = 3}},
    {"aten::mean", ReductionFormula{.resultType = 3}},
    {"aten::amax", ReductionFormula{}},
    {"aten::amin", ReductionFormula{}},
    {"aten::var", ReductionFormula{}},
    {"aten::std", ReductionFormula{}},
    {"aten::max", ReductionFormula{.givesIndices = true}},
    {"aten::min", ReductionFormula{.givesIndices = true}},
    {"aten::argmax", ReductionFormula{.result = ResultRule::Index}},
    {"aten::argmin", ReductionFormula{.result = ResultRule::Index}},
    {"aten::all", ReductionFormula{.result = ResultRule::Bool}},
    {"aten::any", ReductionFormula{.result = ResultRule::Bool}},
    {"aten::norm", ReductionFormula{.axes = 2, .resultType = 4}},
    {"aten::linalg_vector_norm", ReductionFormula{.axes = 2, .resultType = 4}},

    {"aten::copy_", ElementwiseFormula{.operands = 2, .readsTarget = false}},
    {"aten::fill_", ElementwiseFormula{.readsTarget = false}},
    {"aten::zero_", ElementwiseFormula{.readsTarget = false}},
    {"aten::normal_", ElementwiseFormula{.readsTarget = false}},
    {"aten::uniform_", ElementwiseFormula{.readsTarget = false}},
    {"aten::abs", kUnary},
    {"aten::neg", kUnary},
    {"aten::sign", kUnary},
    {"aten::floor", kUnary},
    {"aten::ceil", kUnary},
    {"aten::round", kUnary},
    {"aten::bitwise_not", kUnary},
    {"aten::nan_to_num", kUnary},
    {"aten::relu", kUnary},
    {"aten::threshold", kUnary},
    {"aten::leaky_relu", kUnary},
    {"aten::hardtanh", kUnary},
    {"aten::hardswish", kUnary},
    {"aten::elu", kUnary},
    {"aten::gelu", kUnary},
    {"aten::silu", kUnary},
    {"aten::mish", kUnary},
    {"aten::softplus", kUnary},
    {"aten::sqrt", kUnaryToFloat},
    {"aten::rsqrt", kUnaryToFloat},
    {"aten::reciprocal", kUnaryToFloat},
    {"aten::exp", kUnaryToFloat},
    {"aten::log", kUnaryToFloat},
    {"aten::log2", kUnaryToFloat},
    {"aten::log1p", kUnaryToFloat},
    {"aten::sin", kUnaryToFloat},
    {"aten::cos", kUnaryToFloat},
    {"aten::tanh", kUnaryToFloat},
    {"aten::erf", kUnaryToFloat},
    {"aten::sigmoid", kUnaryToFloat},
    {"aten::add", kBinary},
    {"aten::sub", kBinary},
    {"aten::mul", kBinary},
    {"aten::pow", kBinary},
    {"aten::remainder", kBinary},
    {"aten::maximum", kBinary},
    {"aten::minimum", kBinary},
    {"aten::clamp_min", kBinary},
    {"aten::clamp_max", kBinary},
    {"aten::bitwise_and", kBinary},
    {"aten::bitwise_or", kBinary},
    {"aten::threshold_backward", kBinary},
    {"aten::leaky_relu_backward", kBinary},
    {"aten::hardtanh_backward", kBinary},
    {"aten::gelu_backward", kBinary},
    {"aten::silu_backward", kBinary},
    {"aten::sigmoid_backward", kBinary},
    {"aten::tanh_backward", kBinary},
    {"aten::div", kBinaryToFloat},
    {"aten::isnan", kUnaryTest},
    {"aten::logical_not", kUnaryTest},
    {"aten::eq", kBinaryTest},
    {"aten::ne", kBinaryTest},
    {"aten::lt", kBinaryTest},
    {"aten::le", kBinaryTest},
    {"aten::gt", kBinaryTest},
    {"aten::ge", kBinaryTest},
    {"aten::logical_and", kBinaryTest},
    {"aten::logical_or", kBinaryTest},
    {"aten::addcmul", kTernary},
    {"aten::addcdiv", kTernary},
    {"aten::lerp", kTernary},
    {"aten::clamp", kTernary},
    {"aten::where", kTernary},
    {"aten::masked_fill", kTernary},
};

std::optional<Formula> formulaNamed(std::string_view name)
{
    if (name.starts_with("triton_"))
        return TritonFormula();
    const bool isInPlace = name.ends_with('_');
    const auto* row = std::ranges::find_if(kFormulas, [&](const FormulaRow& each) {
        return each.name == name || (isInPlace && each.name == name.substr(0, name.size() - 1));
    });
    if (row == std::end(kFormulas))
        return std::nullopt;
    Formula formula = row->formula;
    if (auto* elementwise = std::get_if<ElementwiseFormula>(&formula))
        elementwise->isInPlace = isInPlace;
    return formula;
}

/// The one whose type the arithmetic is done in.
std::string_view dtypeOfMainOperand(const OperatorInputs& inputs, const Formula* formula)
{
    const auto* product = std::get_if<ProductFormula>(formula);
    for (std::size_t position = product ? product->left : 0; position < inputs.size(); ++position) {
        if (inputs.isTensor(position))
            return inputs.tensor(position).type ? inputs.tensor(position).type->name : "";
    }
    return {};
}

void applyFormula(const auto& formula, const OperatorInputs& inputs, OperatorCost& cost)
{
    const auto attempt = [&](auto count) -> std::optional<std::int64_t> {
        try {
            return count();
        } catch (const Uncountable& reason) {
            if (cost.note.empty())
                cost.note = reason.what();
            return std::nullopt;
        }
    };
    if constexpr (requires { formula.flops(inputs); })
        cost.flops = attempt([&] { return formula.flops(inputs); });
    cost.bytes = attempt([&] { return formula.bytes(inputs); });
}

/// Empty if the formula is exact.
std::string_view doubtOfFormula(const Formula& formula)
{
    if (const auto* product = std::get_if<ProductFormula>(&formula); product && product->offsets != kNoArgument)
        return "the groups' offsets are not recorded, so its figures are upper bounds";
    return std::holds_alternative<TritonFormula>(formula) ? "its bytes are those of the tensors that it lists" : "";
}

} // namespace

OperatorCost costOf(std::string_view name, const InputLists& recorded)
{
    const std::optional<Formula> formula = formulaNamed(name);
    OperatorCost cost{.family = formula ? kFamiliesOfFormulas.at(formula->index()) : OperatorFamily::Other};
    if (recorded.shapes.empty())
        return cost;
    try {
        const OperatorInputs inputs(recorded);
        cost.dtype = dtypeOfMainOperand(inputs, formula ? &*formula : nullptr);
        if (!formula)
            return cost;
        std::visit([&](const auto& each) { applyFormula(each, inputs, cost); }, *formula);
        cost.isEstimate = (cost.flops || cost.bytes) && !doubtOfFormula(*formula).empty();
        if (cost.isEstimate && cost.note.empty())
            cost.note = doubtOfFormula(*formula);
    } catch (const Uncountable& reason) {
        cost.note = reason.what();
    }
    return cost;
}

std::vector<std::string_view> operatorsWithFormulas()
{
    std::vector<std::string_view> names;
    names.reserve(std::size(kFormulas));
    for (const FormulaRow& row : kFormulas)
        names.push_back(row.name);
    return names;
}

} // namespace ringfire
