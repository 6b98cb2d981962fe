#pragma once

#include <span>
#include <string_view>

namespace ringfire::fuzz {

/// Takes any bytes through one parser. A refusal is fine. A crash, another exception or a broken promise is a
/// finding, and ends the process.
struct Target {
    std::string_view name; ///< also that of its folder of seeds
    void (*run)(std::string_view input);
};

std::span<const Target> targets();

} // namespace ringfire::fuzz
