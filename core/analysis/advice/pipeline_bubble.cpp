#include "core/analysis/advice/detectors.h"
#include "core/model/mesh.h"

#include <fmt/core.h>

namespace ringfire {

Detection detectPipelineBubble(const AdviceContext& context)
{
    if (context.job.matching.matches.empty())
        return {.whyNotChecked = std::string(kNeedsAllRanks)};
    if (context.job.pipelines.empty())
        return nothingAmongRanks(context);
    const Pipeline& pipeline = pacingPipeline(context.job.pipelines);
    std::vector<std::uint32_t> ranks;
    for (const Pipeline& each : context.job.pipelines) {
        for (const PipelineStage& stage : each.stages)
            ranks.push_back(stage.rank);
    }
    const Nanos step = std::max(context.hasSteps ? context.step : pipeline.step, pipeline.busiest().busy);
    Candidate candidate{.gainBesideReplay = step - pipeline.busiest().busy};
    Cause& cause = candidate.cause;
    cause.finding.headline = "The pipeline's stages wait while it fills and drains.";
    cause.finding.detail = fmt::format("Even the busiest of its {}, on {}, works for only {} of the {} in {}.",
                                       formatCount(pipeline.stages.size(), "stage"),
                                       labelInMesh(context.capture.ranks[pipeline.busiest().rank]),
                                       formatTime(pipeline.busiest().busy), formatTime(step), context.period());
    cause.finding.evidence = {.tab = Tab::Timeline, .timeline = {.showsCriticalPath = true}};
    cause.remedy = "Use more microbatches or fewer stages, or an interleaved or zero-bubble schedule. Each shrinks the "
                   "bubble, and the gain assumes no bubble at all.";
    setRanksOf(cause, context.capture, ranks);
    return {{std::move(candidate)}};
}

} // namespace ringfire
