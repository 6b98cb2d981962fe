#pragma once

#include <cstdint>
#include <string>

namespace ringfire {

/// The tensors among an operator's inputs, from the JSON lists that the profiler records: "[8×16], [16] bfloat16".
/// A type follows the last of a run of tensors that have it. Empty if no input is a tensor.
/// An ellipsis stands for those after the first `most`.
std::string describeTensors(std::string_view shapes, std::string_view types, std::size_t most = SIZE_MAX);

} // namespace ringfire
