#include "core/analysis/advice/host_work.h"

namespace ringfire {

Detection detectGarbageCollection(const AdviceContext& context)
{
    return detectHostWork(context,
                          {kCollectorDomain, "Garbage collection", "stops for Python's garbage collector",
                           "stop for Python's garbage collector",
                           "Call gc.freeze() after set-up. Or call gc.disable(), and collect on all ranks together "
                           "every few hundred steps.",
                           context.hasPythonStacks ? "" : "profile with with_stack=True."});
}

} // namespace ringfire
