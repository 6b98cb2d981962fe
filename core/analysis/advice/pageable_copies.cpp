#include "core/analysis/advice/host_work.h"

namespace ringfire {

Detection detectPageableCopies(const AdviceContext& context)
{
    if (context.gpuRanks().empty())
        return {.whyNotChecked = std::string(kNeedsGpuWork)};
    std::optional<Candidate> candidate = candidateOfSites(context, SiteKind::PageableCopy);
    if (!candidate)
        return {};
    Cause& cause = candidate->cause;
    cause.finding.headline = "Copies to or from pageable memory block the CPU.";
    cause.remedy = "Copy with non_blocking=True from or into pinned memory, as a DataLoader with pin_memory=True "
                   "gives it. Create constants on the GPU once.";
    return {{std::move(*candidate)}};
}

} // namespace ringfire
