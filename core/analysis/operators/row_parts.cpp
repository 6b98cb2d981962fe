#include "core/analysis/operators/row_parts.h"

#include <algorithm>
#include <map>

namespace ringfire {
namespace {

std::vector<WorkPart> partsOfRow(const Capture& capture, const OperatorRow& row, const Progress& progress, auto keyOf)
{
    const auto timeOf = [&](WorkPlace work) {
        const Track& stream = capture.ranks[work.rank].trackOf(work.place);
        return stream.ends[work.place.row] - stream.starts[work.place.row];
    };
    std::map<decltype(keyOf(WorkPlace())), std::size_t> places;
    std::vector<WorkPart> parts;
    for (const WorkPlace& work : row.work) {
        progress.throwIfCancelled();
        const auto [entry, added] = places.try_emplace(keyOf(work), parts.size());
        WorkPart& part = added ? parts.emplace_back(WorkPart{work}) : parts[entry->second];
        ++part.count;
        part.time += timeOf(work);
        if (timeOf(work) > timeOf(part.longest))
            part.longest = work;
    }
    std::ranges::stable_sort(parts, std::greater(), &WorkPart::time);
    return parts;
}

} // namespace

std::vector<WorkPart> launchesOfRow(const Capture& capture, const OperatorRow& row, const Progress& progress)
{
    return partsOfRow(capture, row, progress, [&](WorkPlace work) {
        const EventArgs& args = argsOfWork(capture, work);
        return std::tuple(capture.tree.frame(nodeOfWork(capture, work)), args.grid, args.block, args.registers);
    });
}

std::vector<WorkPart> stacksOfRow(const Capture& capture, const OperatorRow& row, const Progress& progress)
{
    return partsOfRow(capture, row, progress, [&](WorkPlace work) { return nodeOfWork(capture, work); });
}

NodeId nodeOfWork(const Capture& capture, WorkPlace work)
{
    return capture.ranks[work.rank].trackOf(work.place).nodes[work.place.row];
}

const EventArgs& argsOfWork(const Capture& capture, WorkPlace work)
{
    return capture.ranks[work.rank].argsOf(work.place);
}

} // namespace ringfire
