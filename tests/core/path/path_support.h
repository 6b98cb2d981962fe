#pragma once

#include "core/analysis/path/job_path.h"
#include "core/base/time_range.h"
#include "tests/support/synthetic_trace.h"

namespace ringfire::test {

/// The last step of a capture, with its times in microseconds.
class LastStep {
public:
    explicit LastStep(const std::shared_ptr<const Capture>& capture)
        : path(findJobPath(capture, Progress()))
        , step(path->graph().steps.size() - 1)
    {
    }

    [[nodiscard]] GraphReplay replay(const std::vector<WhatIf>& changes) const
    {
        return {path->graph(), scenarioOf(path->graph(), changes, nullptr), Progress()};
    }
    [[nodiscard]] Nanos time(const std::vector<WhatIf>& changes = {}) const
    {
        return (lengthOf(path->rangeOf(replay(changes), step)) + 500) / 1000;
    }
    [[nodiscard]] Nanos scaled(const std::string& pattern, double factor, std::vector<int> ranks = {}) const
    {
        return time({{WhatIf::Target::Frames, pattern, factor, std::move(ranks)}});
    }
    [[nodiscard]] ReplayQuality quality() const { return path->qualityOf({step}); }
    [[nodiscard]] std::string topFrame() const
    {
        const PathFrame top = framesOnPath(path->unchanged(), path->pathOf(path->unchanged(), step)).at(0);
        return fmt::format("{} on {}: {}", top.name(path->capture()), top.rank, top.time / 1000);
    }

    std::shared_ptr<const JobPath> path;
    std::size_t step;
};

} // namespace ringfire::test
