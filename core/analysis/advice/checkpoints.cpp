#include "core/analysis/advice/host_work.h"

namespace ringfire {

Detection detectCheckpoints(const AdviceContext& context)
{
    return detectHostWork(context,
                          {kCheckpointDomain, "Saving a checkpoint", "stops to save a checkpoint",
                           "stop to save a checkpoint",
                           "Save less often, or in the background with torch.distributed.checkpoint.async_save.",
                           context.hasPythonStacks ? "" : "profile with with_stack=True.", true});
}

} // namespace ringfire
