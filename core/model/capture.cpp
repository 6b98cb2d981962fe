#include "core/model/capture.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {

void Rank::renumberNodes(std::span<const NodeId> newIds)
{
    const auto renumber = [&](Track& track) {
        for (NodeId& node : track.nodes)
            node = newIds[toIndex(node)];
    };
    for (Track& thread : threads)
        renumber(thread);
    for (Track& stream : streams)
        renumber(stream);
    for (Sample& sample : samples)
        sample.node = newIds[toIndex(sample.node)];
    for (Site& site : memory.sites)
        site.node = newIds[toIndex(site.node)];
    for (Collective& call : collectives.calls)
        call.node = newIds[toIndex(call.node)];
    for (BackwardLink& link : backwardLinks) {
        link.backward = newIds[toIndex(link.backward)];
        link.forward = newIds[toIndex(link.forward)];
    }
    noCpuWork = newIds[toIndex(noCpuWork)];
}

std::optional<std::int64_t> Rank::stepAt(Nanos time) const
{
    const auto after = std::ranges::upper_bound(steps, time, {}, [](const Step& step) { return step.range.start; });
    return after != steps.begin() && after[-1].range.contains(time) ? std::optional(after[-1].number) : std::nullopt;
}

const BackwardLink* Rank::backwardLinkAt(std::uint32_t thread, Nanos time) const
{
    const auto after =
        std::ranges::upper_bound(backwardLinks, std::pair(thread, time), {},
                                 [](const BackwardLink& link) { return std::pair(link.thread, link.range.start); });
    const bool found = after != backwardLinks.begin() && after[-1].thread == thread && after[-1].range.contains(time);
    return found ? &after[-1] : nullptr;
}

std::string Rank::label() const
{
    return number ? "rank " + std::to_string(*number) : printable(baseName(file));
}

} // namespace ringfire
