#pragma once

#include "core/analysis/metrics/metrics.h"

// Which call of an operator each kernel, copy and memset belongs to.

namespace ringfire {

/// What the stack of each node says of GPU work that hangs there.
struct StackOwners {
    StackOwners(const Capture& capture, const Progress& progress);

    /// The innermost operator, or the root for none. One that only launches a CUDA graph owns none of its work.
    std::vector<NodeId> operators;
    std::vector<bool> isInGraph;
};

/// An operator's call that launched GPU work. Work without an operator is a call of its own.
struct OperatorCall {
    NodeId node = kRootNode; ///< of the operator
    ArgsId args = kNoArgs; ///< those with its shapes
    /// It has no event, as in a replayed graph, and is known only from the stacks that its kernels borrowed.
    bool isInferred = false;
    std::uint32_t firstWork = 0, workCount = 0;
};

struct OperatorCalls {
    std::vector<OperatorCall> calls;
    std::vector<EventPlace> work; ///< call by call

    [[nodiscard]] std::span<const EventPlace> workOf(const OperatorCall& call) const
    {
        return std::span(work).subspan(call.firstWork, call.workCount);
    }
};

/// A call passes the filter as a whole, by its earliest work: in the step that launched that, and at the time at which
/// it started. Cutting one would give it a wrong rate.
OperatorCalls operatorCallsOf(const Capture& capture, const StackOwners& owners, std::size_t rank, const Filter& filter,
                              const Progress& progress);

} // namespace ringfire
