#include "core/analysis/path/call_roles.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

CallRole roleOfRuntimeCall(std::string_view name)
{
    // Freeing device memory waits for the whole device.
    constexpr std::array kFrees{"cudaFree", "cudaFreeHost", "hipFree", "hipHostFree", "cuMemFree"};
    const bool frees = std::ranges::count(kFrees, name.substr(0, name.find('_'))) > 0;
    if (frees || contains(name, "DeviceSynchronize") || contains(name, "CtxSynchronize"))
        return CallRole::DeviceSync;
    if (contains(name, "Synchronize") || name == "urQueueFinish" || name == "urEventWait")
        return CallRole::StreamSync;
    if (contains(name, "StreamWaitEvent"))
        return CallRole::StreamWait;
    return contains(name, "GraphLaunch") ? CallRole::GraphLaunch : CallRole::None;
}

CallRole roleOfFrame(const Frame& frame)
{
    if (frame.kind == FrameKind::Runtime)
        return roleOfRuntimeCall(frame.name);
    // Before 2022 no evaluate_function stood above the nodes, but every backward pass has this one.
    if (frame.name.starts_with("autograd::engine::evaluate_function")
        || frame.name == "torch::autograd::AccumulateGrad")
        return CallRole::AutogradNode;
    return frame.name.starts_with("Optimizer.step") ? CallRole::OptimizerStep : CallRole::None;
}

} // namespace

std::vector<CallRole> callRolesOf(const Capture& capture)
{
    std::vector<CallRole> frameRoles(capture.frames.size());
    std::vector<bool> isCollective(capture.frames.size());
    for (std::size_t index = 0; index < frameRoles.size(); ++index) {
        const Frame frame = capture.frames[toId<FrameId>(index)];
        frameRoles[index] = roleOfFrame(frame);
        isCollective[index] = collectiveWordOf(frame) || endsCoalescedBlock(frame);
    }
    std::vector<CallRole> roles(capture.tree.size());
    std::vector<bool> inCollective(capture.tree.size());
    for (std::size_t index = 1; index < roles.size(); ++index) {
        const std::size_t frame = toIndex(capture.tree.frame(toId<NodeId>(index)));
        const NodeId parent = capture.tree.parent(toId<NodeId>(index));
        inCollective[index] = isCollective[frame] || inCollective[toIndex(parent)];
        roles[index] = frameRoles[frame];
        if (roles[index] == CallRole::StreamWait && inCollective[index])
            roles[index] = CallRole::CollectiveStreamWait;
        else if (capture.frames[capture.tree.frame(parent)].name == kBlockingCopyFrame)
            roles[index] = CallRole::BlockingCopy;
    }
    return roles;
}

bool waitsByName(const Frame& frame)
{
    return contains(frame.name, "wait") || contains(frame.name, "run_backward");
}

} // namespace ringfire
