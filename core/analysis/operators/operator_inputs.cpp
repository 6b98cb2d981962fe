#include "core/analysis/operators/operator_inputs.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace ringfire {
namespace {

/// More than any GPU's memory holds.
constexpr std::int64_t kMostTensorElements = std::int64_t{1} << 39;
constexpr const char* kAbsurdShapes = "its shapes are absurdly large";
constexpr const char* kMalformedShapes = "its shapes are malformed";

struct SpelledType {
    TensorType type;
    std::array<std::string_view, 3> spellings; ///< of compilers, which is how traces have them
};

constexpr auto kSpelledTypes = std::to_array<SpelledType>({
    {{"bool", 1, TypeClass::Bool, 11}, {}},
    {{"uint8", 1, TypeClass::Integer, 0}, {"unsigned char"}},
    {{"int8", 1, TypeClass::Integer, 1}, {"signed char"}},
    {{"int16", 2, TypeClass::Integer, 2}, {"short int", "short"}},
    {{"int32", 4, TypeClass::Integer, 3}, {"int"}},
    {{"int64", 8, TypeClass::Integer, 4}, {"long int", "long", "long long"}},
    {{"uint16", 2, TypeClass::Integer, 27}, {"short unsigned int", "unsigned short"}},
    {{"uint32", 4, TypeClass::Integer, 28}, {"unsigned int"}},
    {{"uint64", 8, TypeClass::Integer, 29}, {"long unsigned int", "unsigned long"}},
    {{"float16", 2, TypeClass::Floating, 5}, {"c10::Half"}},
    {{"bfloat16", 2, TypeClass::Floating, 15}, {"c10::BFloat16"}},
    {{"float32", 4, TypeClass::Floating, 6}, {"float"}},
    {{"float64", 8, TypeClass::Floating, 7}, {"double"}},
    {{"float8_e5m2", 1, TypeClass::Floating, 23}, {"c10::Float8_e5m2"}},
    {{"float8_e4m3fn", 1, TypeClass::Floating, 24}, {"c10::Float8_e4m3fn"}},
    {{"float8_e5m2fnuz", 1, TypeClass::Floating, 25}, {"c10::Float8_e5m2fnuz"}},
    {{"float8_e4m3fnuz", 1, TypeClass::Floating, 26}, {"c10::Float8_e4m3fnuz"}},
    {{"float8_e8m0fnu", 1, TypeClass::Floating, 44}, {"c10::Float8_e8m0fnu"}},
    {{"float4_e2m1fn_x2", 1, TypeClass::Floating, 45}, {"c10::Float4_e2m1fn_x2"}},
    {{"complex64", 8, TypeClass::Complex, 9}, {"c10::complex<float>"}},
    {{"complex128", 16, TypeClass::Complex, 10}, {"c10::complex<double>"}},
});

/// Null unless it is a list with an entry for each input.
nlohmann::json listForInputs(std::string_view text, std::size_t inputs)
{
    nlohmann::json list = nlohmann::json::parse(text, nullptr, false);
    if (!list.is_array() || list.size() != inputs)
        return nullptr;
    return list;
}

const nlohmann::json& entryOfList(const nlohmann::json& list, std::size_t index)
{
    static const nlohmann::json kNone;
    return list.is_array() && index < list.size() ? list[index] : kNone;
}

std::string_view stringOfEntry(const nlohmann::json& entry)
{
    return entry.is_string() ? entry.get_ref<const std::string&>() : std::string_view();
}

InputTensor readInputTensor(const nlohmann::json& sizes, const nlohmann::json& strides, const TensorType* type)
{
    if (!sizes.is_array())
        throw Uncountable(kMalformedShapes);
    InputTensor tensor{.type = type};
    tensor.sizes.reserve(sizes.size());
    for (const nlohmann::json& size : sizes) {
        if (size.is_number() && size.get<double>() > static_cast<double>(kMostTensorElements))
            throw Uncountable(kAbsurdShapes);
        if (!size.is_number_unsigned())
            throw Uncountable(kMalformedShapes);
        tensor.sizes.push_back(size.get<std::int64_t>());
    }
    checkedElements(tensor.sizes);
    const auto isWhole = [](const nlohmann::json& stride) { return stride.is_number_integer(); };
    if (strides.is_array() && strides.size() == sizes.size() && std::all_of(strides.begin(), strides.end(), isWhole))
        strides.get_to(tensor.strides);
    return tensor;
}

OperatorInput readOperatorInput(const nlohmann::json& sizes, const nlohmann::json& strides, std::string_view typeName)
{
    if (!sizes.is_array())
        throw Uncountable(kMalformedShapes);
    OperatorInput input;
    const TensorType* type = tensorTypeNamed(typeName);
    if (typeName == "TensorList" || (!sizes.empty() && sizes[0].is_array())) {
        input.kind = OperatorInput::Kind::TensorList;
        input.tensors.reserve(sizes.size());
        for (std::size_t index = 0; index < sizes.size(); ++index)
            input.tensors.push_back(readInputTensor(sizes[index], entryOfList(strides, index), nullptr));
    } else if (type || !sizes.empty()) {
        input.kind = OperatorInput::Kind::Tensor;
        input.tensors = {readInputTensor(sizes, strides, type)};
    } else if (!typeName.empty()) {
        input.kind = OperatorInput::Kind::Scalar;
    }
    return input;
}

[[noreturn]] void refuseInputValue(std::size_t position, std::string_view wanted)
{
    throw Uncountable(fmt::format("argument {} is not {}", position, wanted));
}

} // namespace

std::int64_t checkedProduct(std::initializer_list<std::int64_t> factors)
{
    return productOfSizes({factors.begin(), factors.size()});
}

std::int64_t checkedSum(std::initializer_list<std::int64_t> terms)
{
    std::int64_t sum = 0;
    for (const std::int64_t term : terms) {
        if (__builtin_add_overflow(sum, term, &sum))
            throw Uncountable(kAbsurdShapes);
    }
    return sum;
}

std::int64_t productOfSizes(std::span<const std::int64_t> sizes)
{
    std::int64_t product = 1;
    for (const std::int64_t size : sizes) {
        if (__builtin_mul_overflow(product, size, &product))
            throw Uncountable(kAbsurdShapes);
    }
    return product;
}

std::int64_t checkedElements(std::span<const std::int64_t> sizes)
{
    const std::int64_t elements = productOfSizes(sizes);
    if (elements > kMostTensorElements)
        throw Uncountable(kAbsurdShapes);
    return elements;
}

const TensorType* tensorTypeNamed(std::string_view name)
{
    const auto* found = std::ranges::find_if(kSpelledTypes, [&](const SpelledType& each) {
        return each.type.name == name || std::ranges::count(each.spellings, name) > 0;
    });
    return name.empty() || found == kSpelledTypes.end() ? nullptr : &found->type;
}

Bytes InputTensor::storedBytes() const
{
    Bytes bytes = knownType().size;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const bool isRepeated = !strides.empty() && strides[axis] == 0 && sizes[axis] > 0;
        bytes = checkedProduct({bytes, isRepeated ? 1 : sizes[axis]});
    }
    return bytes;
}

const TensorType& InputTensor::knownType() const
{
    if (!type)
        throw Uncountable("the types of its tensors are unknown");
    return *type;
}

OperatorInputs::OperatorInputs(const InputLists& recorded)
{
    const auto shapes = nlohmann::json::parse(recorded.shapes, nullptr, false);
    if (!shapes.is_array())
        throw Uncountable(kMalformedShapes);
    const nlohmann::json types = listForInputs(recorded.types, shapes.size());
    const nlohmann::json strides = listForInputs(recorded.strides, shapes.size());
    const nlohmann::json values = listForInputs(recorded.values, shapes.size());
    m_hasValues = values.is_array();
    m_inputs.reserve(shapes.size());
    for (std::size_t at = 0; at < shapes.size(); ++at) {
        m_inputs.push_back(
            readOperatorInput(shapes[at], entryOfList(strides, at), stringOfEntry(entryOfList(types, at))));
        m_inputs.back().value = stringOfEntry(entryOfList(values, at));
    }
}

const OperatorInput& OperatorInputs::operator[](std::size_t position) const
{
    static const OperatorInput kAbsentInput;
    return position < m_inputs.size() ? m_inputs[position] : kAbsentInput;
}

bool OperatorInputs::isTensor(std::size_t position) const
{
    return (*this)[position].kind == OperatorInput::Kind::Tensor;
}

const InputTensor& OperatorInputs::tensor(std::size_t position) const
{
    if (!isTensor(position))
        refuseInputValue(position, "recorded as a tensor");
    return m_inputs[position].tensors[0];
}

std::vector<std::string_view> OperatorInputs::words(std::size_t position) const
{
    std::string_view text = trimmed((*this)[position].value);
    if (text.empty())
        throw Uncountable(fmt::format("the trace lacks the value of argument {}", position));
    if (text.starts_with('[') && text.ends_with(']'))
        text = trimmed(text.substr(1, text.size() - 2));
    std::vector<std::string_view> parts = text.empty() ? std::vector<std::string_view>() : split(text, ',');
    for (std::string_view& part : parts)
        part = trimmed(part);
    return parts;
}

std::vector<bool> OperatorInputs::flags(std::size_t position) const
{
    std::vector<bool> truths;
    for (const std::string_view word : words(position)) {
        if (word != "True" && word != "False")
            refuseInputValue(position, "true or false");
        truths.push_back(word == "True");
    }
    return truths;
}

bool OperatorInputs::flag(std::size_t position) const
{
    const std::vector<bool> truths = flags(position);
    if (truths.size() != 1)
        refuseInputValue(position, "true or false");
    return truths[0];
}

std::vector<std::int64_t> OperatorInputs::integers(std::size_t position) const
{
    std::vector<std::int64_t> numbers;
    for (const std::string_view word : words(position)) {
        const auto number = parseInteger<std::int32_t>(word);
        if (!number)
            refuseInputValue(position, "an integer of a sensible size");
        numbers.push_back(*number);
    }
    return numbers;
}

std::int64_t OperatorInputs::integer(std::size_t position) const
{
    const std::vector<std::int64_t> numbers = integers(position);
    if (numbers.size() != 1)
        refuseInputValue(position, "one integer");
    return numbers[0];
}

const TensorType* OperatorInputs::chosenType(std::size_t position) const
{
    if ((*this)[position].kind != OperatorInput::Kind::Scalar)
        return nullptr;
    const std::int64_t code = integer(position);
    const auto* found = std::ranges::find(kSpelledTypes, code, [](const SpelledType& each) { return each.type.code; });
    if (found == kSpelledTypes.end())
        refuseInputValue(position, "a known dtype");
    return &found->type;
}

const InputTensor* OperatorInputs::out(std::size_t arguments) const
{
    return size() > arguments && isTensor(size() - 1) ? &tensor(size() - 1) : nullptr;
}

Bytes OperatorInputs::storedBytes(std::size_t first, std::size_t end) const
{
    Bytes bytes = 0;
    for (std::size_t position = first; position < std::min(end, size()); ++position) {
        if (isTensor(position))
            bytes = checkedSum({bytes, tensor(position).storedBytes()});
    }
    return bytes;
}

} // namespace ringfire
