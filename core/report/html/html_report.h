#pragma once

#include "core/analysis/advice/advice.h"
#include "core/analysis/diff/diff.h"
#include "core/analysis/flame/scene.h"
#include "core/analysis/operators/peaks.h"

namespace ringfire {

/// What the caller has worked out already. Each may be null, and is used only if it fits the request.
struct KnownAnalyses {
    std::shared_ptr<const Scene> scene;
    std::shared_ptr<const JobAnalysis> job;
    std::shared_ptr<const JobPath> path;
};

struct HtmlReportRequest {
    /// Its capture, rules, metric and filter count. The graphs are always drawn whole, and in the default way.
    SceneRequest shown;
    /// The comparison with a baseline. Its sides must share its metric.
    std::optional<DiffRequest> diff;
    Peaks peaks;
    std::vector<Problem> refusals; ///< of files that belong to no capture
    KnownAnalyses known;
};

/// One page that needs no other file and no network. `progress` counts its sections in the place of bytes.
std::string writeHtmlReport(const HtmlReportRequest& request, Progress& progress);

/// The findings of that page, as `advise --markdown` prints them.
std::string writeFindingsAsMarkdown(const SceneRequest& shown, const KnownAnalyses& known, const Progress& progress);

} // namespace ringfire
