#include "core/import/trace/trace_flows.h"

#include "core/base/sort.h"
#include "core/model/frame_view.h"

namespace ringfire {
namespace {

struct FlowEnd {
    RawFlow flow;
    std::uint32_t thread;
    std::uint32_t row; ///< of the outermost event that starts with it
};

/// Hooks, such as FSDP's, run beside the node and inside the engine's event around it.
std::uint32_t evaluationAround(const Track& thread, std::uint32_t row, const ImportedFile& file)
{
    const NodeId parent = file.tree.parent(thread.nodes[row]);
    if (!evaluatesAutogradNode(file.frames[file.tree.frame(parent)]))
        return row;
    constexpr std::uint32_t kMostRowsOfHooks = 20'000;
    for (std::uint32_t back = 1; back <= row && back < kMostRowsOfHooks; ++back) {
        const std::uint32_t before = row - back;
        if (thread.nodes[before] == parent)
            return before;
    }
    return row;
}

} // namespace

void linkBackward(RawTrace& trace, const Progress& progress, ImportedFile& out)
{
    std::vector<FlowEnd> ends;
    for (auto& [key, raw] : trace.tracks) {
        if (raw.onGpu || !raw.index)
            continue;
        const std::vector<Nanos>& starts = out.rank.threads[*raw.index].starts;
        for (const RawFlow& flow : std::exchange(raw.flows, {})) {
            if (const auto at = std::ranges::lower_bound(starts, flow.time); at != starts.end() && *at == flow.time)
                ends.push_back({flow, *raw.index, static_cast<std::uint32_t>(at - starts.begin())});
        }
    }
    // An id can come again in a trace that was joined from several.
    sortRuns(
        ends,
        [](const FlowEnd& a, const FlowEnd& b) {
            return std::tuple(a.flow.id, a.flow.time, !a.flow.begins)
                < std::tuple(b.flow.id, b.flow.time, !b.flow.begins);
        },
        progress);
    std::vector<BackwardLink>& links = out.rank.backwardLinks;
    const FlowEnd* source = nullptr;
    for (const FlowEnd& end : ends) {
        if (end.flow.begins) {
            source = &end;
        } else if (source && source->flow.id == end.flow.id) {
            progress.throwIfCancelled(links.size());
            const Track& thread = out.rank.threads[end.thread];
            const std::uint32_t row = evaluationAround(thread, end.row, out);
            links.push_back({end.thread,
                             {thread.starts[row], thread.ends[row]},
                             thread.nodes[row],
                             out.rank.threads[source->thread].nodes[source->row]});
        }
    }
    sortRuns(
        links,
        [](const BackwardLink& a, const BackwardLink& b) {
            return std::pair(a.thread, a.range.start) < std::pair(b.thread, b.range.start);
        },
        progress);
}

} // namespace ringfire
