#include "core/analysis/operators/tensor_text.h"

#include "core/analysis/operators/operator_inputs.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/recording.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace ringfire {
namespace {

struct TensorText {
    std::string shape;
    std::string type;
};

/// As the other views spell it. Empty for an input that is no single tensor.
std::string elementTypeOf(const nlohmann::json& types, std::size_t input)
{
    constexpr std::array<std::string_view, 4> kNoTensors{"Scalar", "ScalarList", "TensorList", "GenericList"};
    if (!types.is_array() || input >= types.size() || !types[input].is_string())
        return {};
    const auto& name = types[input].get_ref<const std::string&>();
    if (const TensorType* known = tensorTypeNamed(name))
        return std::string(known->name);
    return std::ranges::count(kNoTensors, name) > 0 ? "" : torchTypeName(lowerCase(replaceAll(name, "c10::", "")));
}

std::string shapeText(const nlohmann::json& shape)
{
    if (shape.empty())
        return "scalar";
    if (shape[0].is_array())
        return "a list of " + formatCount(shape.size(), "tensor");
    std::vector<std::string> sizes;
    sizes.reserve(shape.size());
    for (const nlohmann::json& size : shape)
        sizes.push_back(size.is_number() ? size.dump() : "?");
    return "[" + join(sizes, "×") + "]";
}

} // namespace

std::string describeTensors(std::string_view shapes, std::string_view types, std::size_t most)
{
    const auto shapeList = nlohmann::json::parse(shapes, nullptr, false);
    const auto typeList = nlohmann::json::parse(types, nullptr, false);
    if (!shapeList.is_array())
        return std::string(shapes);
    std::vector<TensorText> tensors;
    for (std::size_t input = 0; input < shapeList.size(); ++input) {
        const nlohmann::json& shape = shapeList[input];
        std::string type = elementTypeOf(typeList, input);
        if (shape.is_array() && !(shape.empty() && type.empty()))
            tensors.push_back({shapeText(shape), std::move(type)});
    }
    const bool isCut = tensors.size() > most;
    tensors.resize(std::min(tensors.size(), most));
    std::string text;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        const bool isLast = i + 1 == tensors.size();
        const bool endsRun = isLast || tensors[i + 1].type != tensors[i].type;
        text += tensors[i].shape;
        if (endsRun && !tensors[i].type.empty())
            text += " " + tensors[i].type;
        if (!isLast)
            text += endsRun ? "; " : ", ";
    }
    return isCut ? text + ", …" : text;
}

} // namespace ringfire
