#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ringfire {

/// A change whose effect on a step is to be predicted: some time is multiplied by a factor.
struct WhatIf {
    enum class Target : std::uint8_t {
        Frames, ///< GPU work that `pattern` matches, and a thread's time within slices that it matches
        FramesWithGpuWork, ///< the same, and the GPU work launched within those slices
        Domain, ///< the stacks of the domain that `pattern` names
        Transfers, ///< those of the collective that `pattern` names, or all if it is empty
        Work, ///< everything but transfers
        Launching, ///< a thread's time between launches that follow each other within a millisecond
        Waits, ///< calls within slices that `pattern` matches wait for the GPU only if the factor is not 0
        WaitsOfKind, ///< the same for the calls of the kind that `pattern` names, one of kBlockKindNames
        Operator, ///< the GPU work of the calls that `pattern` describes: a name, and perhaps shapes and then types
    };
    static constexpr double kLargestFactor = 1e6;

    Target target = Target::Frames;
    std::string pattern;
    double factor = 1;
    std::vector<int> ranks; ///< as ViewState numbers them; empty for all
    std::string label; ///< for people, in place of the pattern

    /// It is either made, at a factor of 0, or not.
    [[nodiscard]] bool isSwitch() const { return target == Target::Waits || target == Target::WaitsOfKind; }
    bool operator==(const WhatIf&) const = default;
};

/// As saved views and JSON spell them, by WhatIf::Target.
constexpr std::array<std::string_view, 9> kWhatIfTargetNames{
    "frames", "frames-with-gpu-work", "domain", "transfers", "work", "launching", "waits", "waits-of-kind", "operator"};

} // namespace ringfire
