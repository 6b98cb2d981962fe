#include "core/analysis/path/host_blocks.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

bool copiesPageableMemory(const Capture& capture, NodeId node)
{
    for (std::size_t below = toIndex(node); below < toIndex(capture.tree.subtreeEnd(node)); ++below) {
        const Frame frame = capture.frames[capture.tree.frame(toId<NodeId>(below))];
        if (frame.kind == FrameKind::Memcpy && contains(frame.name, "Pageable"))
            return true;
    }
    return false;
}

} // namespace

std::vector<bool> nodesInHostWork(const CallTree& tree, const Verdicts& verdicts)
{
    constexpr std::array kDomains{kDataDomain, kCheckpointDomain, kCollectorDomain, kCompileDomain};
    std::vector<bool> isHostWork;
    isHostWork.reserve(verdicts.domains().size());
    for (const std::string& domain : verdicts.domains())
        isHostWork.push_back(std::ranges::count(kDomains, domain) > 0);
    std::vector<bool> nodes(tree.size());
    for (std::size_t index = 1; index < nodes.size(); ++index) {
        const auto node = toId<NodeId>(index);
        nodes[index] = nodes[toIndex(tree.parent(node))] || isHostWork[verdicts.domainOf(verdicts.winner(node))];
    }
    return nodes;
}

std::optional<HostBlock> hostBlockAt(const Capture& capture, NodeId call, CallRole role)
{
    const auto nameAt = [&](NodeId node) { return capture.frames[capture.tree.frame(node)].name; };
    const bool isCopy = role == CallRole::BlockingCopy;
    if ((!isCopy && role != CallRole::DeviceSync && role != CallRole::StreamSync) || contains(nameAt(call), "Free"))
        return std::nullopt;
    const NodeId caller = capture.tree.parent(isCopy ? capture.tree.parent(call) : call);
    const auto isAten = [&](NodeId node) { return nameAt(node).starts_with("aten::"); };
    NodeId site = isAten(caller) ? caller : call;
    while (isAten(site) && isAten(capture.tree.parent(site)))
        site = capture.tree.parent(site);
    // Reading one number, as item() does, is a sync whatever memory it goes to.
    const bool mayBePageable = isAten(caller) ? nameAt(caller) == "aten::copy_" : isCopy;
    const bool isPageable = mayBePageable && copiesPageableMemory(capture, caller);
    return HostBlock{isPageable ? BlockKind::PageableCopy : BlockKind::Sync, site};
}

} // namespace ringfire
