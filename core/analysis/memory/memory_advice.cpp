#include "core/analysis/memory/memory_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ringfire {

StacklessBytes stacklessBytes(const Capture& capture, const Weights& weights)
{
    const CallTree& tree = capture.tree;
    const auto under = [&](NodeId node) {
        return std::reduce(weights.begin() + toIndex(node), weights.begin() + toIndex(tree.subtreeEnd(node)));
    };
    const auto childNamed = [&](NodeId parent, std::string_view name) -> std::optional<NodeId> {
        for (const NodeId child : tree.children(parent)) {
            if (capture.frames[tree.frame(child)].name == name)
                return child;
        }
        return std::nullopt;
    };
    StacklessBytes bytes{under(kRootNode)};
    if (const std::optional<NodeId> empty = childNamed(kRootNode, kNoStackFrame))
        bytes.emptyStack = under(*empty);
    if (const std::optional<NodeId> older = childNamed(kRootNode, kOlderFrame)) {
        const std::optional<NodeId> inferred = childNamed(*older, kInferredFrame);
        bytes.older = under(*older);
        bytes.inferred = inferred ? under(*inferred) : 0;
        bytes.olderWithoutStack = weights[toIndex(*older)] + bytes.inferred;
    }
    return bytes;
}

std::vector<std::string> adviceOnStacks(const Capture& capture, const Weights& weights)
{
    const StacklessBytes bytes = stacklessBytes(capture, weights);
    const auto amount = [&](Bytes part) {
        return fmt::format("{} ({})", formatWeight(part, Unit::Size), formatShare(part, bytes.total));
    };
    const bool isTrace = std::ranges::none_of(capture.ranks, [](const Rank& rank) {
        return !rank.memory.devices.empty() && rank.memory.devices[0].staticBytes.has_value();
    });
    std::vector<std::string> advice;
    if (bytes.olderWithoutStack > bytes.total / 20) {
        std::string text = amount(bytes.olderWithoutStack) + " is older than the history and has no allocation stack";
        if (bytes.inferred > 0)
            text += fmt::format("; the domain of {} is inferred from the stack that frees it",
                                formatWeight(bytes.inferred, Unit::Size));
        if (isTrace)
            text += ". Start the profiler before the model is built.";
        else
            text += ". Call torch.cuda.memory._record_memory_history() before the model is built, with a max_entries "
                    "that holds the whole run.";
        advice.push_back(std::move(text));
    }
    if (bytes.emptyStack > bytes.total / 20) {
        advice.push_back(fmt::format(
            "{} was allocated without a stack{}", amount(bytes.emptyStack),
            isTrace ? ", outside any recorded op. Profile with with_stack=True."
                    : ", which happens in the backward pass unless native frames are recorded. Record them with "
                      "_record_memory_history(stacks=\"all\")."));
    }
    return advice;
}

std::string adviceOnOom(const DeviceMemory& device, const OomDetails& details)
{
    const std::optional<Bytes> asked = details.oom.size;
    const Space& space = details.space;
    if (!asked)
        return {};
    // A large request is rounded up to whole pages, and the driver keeps some for itself.
    constexpr Bytes kSlack = Bytes{64} << 20;
    if (details.oom.deviceFree && *details.oom.deviceFree - kSlack > *asked)
        return "The device had room, so look for a limit such as set_per_process_memory_fraction().";
    if (!space.unused || *space.unused < *asked)
        return {};
    const Bytes inPrivatePools = space.unusedInPrivatePools.value_or(0);
    const Bytes padding = space.padding.value_or(0);
    const bool fellShort = *space.unused - inPrivatePools - padding < *asked;
    if (fellShort && padding > inPrivatePools)
        return "Much of the unused memory was padding: the allocator rounds blocks up, as "
               "roundup_power2_divisions and max_split_size_mb tell it to.";
    if (fellShort)
        return "The unused memory is in private pools, such as those of CUDA graphs, which other allocations cannot "
               "use.";
    if (space.largestFreeBlock >= asked)
        return "A free block was large enough, so it belonged to another stream or was kept from being split.";
    return std::ranges::any_of(device.segments, &Segment::expandable)
        ? "Memory is fragmented: enough was unused, but not in one block."
        : "Memory is fragmented: enough was unused, but not in one block. Try "
          "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.";
}

} // namespace ringfire
