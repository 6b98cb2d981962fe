#include "core/model/capture.h"

#include "core/base/text.h"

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
}

std::string Rank::label() const
{
    return number ? "rank " + std::to_string(*number) : printable(baseName(file));
}

} // namespace ringfire
