#pragma once

#include "core/analysis/path/takeover.h"

namespace ringfire {

/// Where the slider of a new change stands.
constexpr double kFirstFactor = 0.5;

struct PredictionRequest {
    std::shared_ptr<const JobPath> path;
    std::shared_ptr<const Verdicts> verdicts; ///< on the tree of the path's capture
    std::optional<std::int64_t> step; ///< nothing for all
    std::vector<WhatIf> changes;

    [[nodiscard]] bool differsOnlyInFactors(const PredictionRequest& other) const;
    bool operator==(const PredictionRequest&) const = default;
};

/// What some changes do to one step, or to the median of all.
struct Prediction {
    std::size_t steps = 0; ///< 0 if the path lacks the step, and then nothing else is set
    bool hasSteps = false;
    ReplayQuality quality;
    Nanos gain = 0;
    PathBound bound{};
    std::vector<std::string> faults; ///< by change: why it was left out, or nothing

    [[nodiscard]] Nanos predicted() const { return std::max<Nanos>(0, quality.measured - gain); }
};

Prediction predict(const PredictionRequest& request, const Progress& progress);
/// By change, each on top of the others. Nothing for one with a fault, and for all if the replay is not reliable.
std::vector<std::optional<Takeover>> takeoversOf(const PredictionRequest& request, const Progress& progress);

/// Puts `added` first, in place of any change to the same target.
void putChangesFirst(std::vector<WhatIf>& changes, const std::vector<WhatIf>& added);

/// What a change can name.
std::vector<std::string> domainsIn(const Capture& capture, const Verdicts& verdicts);
std::vector<std::string> collectivesIn(const DependencyGraph& graph);

} // namespace ringfire
