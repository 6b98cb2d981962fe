#include "core/analysis/wait_grid.h"

namespace ringfire {

WaitGrid waitGrid(const Job& job, std::optional<std::int64_t> step, std::size_t mostColumns)
{
    const Capture& capture = *job.capture;
    std::vector<const Match*> matches;
    for (const Match& match : job.matching.matches) {
        if (match.transfer && (!step || callOf(capture, match.calls[0]).step == step))
            matches.push_back(&match);
    }
    WaitGrid grid{capture.ranks.size(), std::min(matches.size(), mostColumns), matches.size()};
    grid.cells.resize(grid.ranks * grid.columns);
    for (std::size_t i = 0; i < matches.size(); ++i) {
        for (const CallId call : matches[i]->calls) {
            const Nanos wait = *callOf(capture, call).duration - *matches[i]->transfer;
            std::optional<WaitGrid::Cell>& cell =
                grid.cells[call.rank * grid.columns + i * grid.columns / matches.size()];
            if (!cell || wait > cell->wait)
                cell = {call, wait};
            grid.longest = std::max(grid.longest, wait);
        }
    }
    return grid;
}

} // namespace ringfire
