#include "core/analysis/advice/host_work.h"

namespace ringfire {

Detection detectHostSyncs(const AdviceContext& context)
{
    if (context.gpuRanks().empty())
        return {.whyNotChecked = std::string(kNeedsGpuWork)};
    std::optional<Candidate> candidate = candidateOfSites(context, SiteKind::Sync);
    if (!candidate)
        return {};
    Cause& cause = candidate->cause;
    cause.finding.headline = "The CPU waits for the GPU, which then runs out of work.";
    cause.remedy = "Keep values on the GPU, and read them every few steps or a step late. Calls such as item(), "
                   "nonzero() and synchronize() wait, and so does an if on a tensor.";
    return {{std::move(*candidate)}};
}

} // namespace ringfire
