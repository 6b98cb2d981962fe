#include "core/analysis/advice/host_work.h"

namespace ringfire {

Detection detectDataLoading(const AdviceContext& context)
{
    HostWork work{kDataDomain,
                  "Data loading",
                  "waits for data",
                  "wait for data",
                  "Load batches ahead of the step: give the DataLoader more num_workers, with "
                  "persistent_workers=True and pin_memory=True, and decode or tokenise beforehand.",
                  "no loader has the domain DATA. Profile with with_stack=True, and give your loader a rule."};
    // TorchRec sends a batch that it already has to the ranks that hold its tables.
    work.exceptions = {"data_dist", "all2all_data"};
    return detectHostWork(context, work);
}

} // namespace ringfire
