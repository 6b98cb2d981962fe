#include "core/analysis/advice/host_work.h"

namespace ringfire {

Detection detectCompilation(const AdviceContext& context)
{
    return detectHostWork(
        context,
        {kCompileDomain, "Compilation", "compiles during the step", "compile during the step",
         "Run with TORCH_LOGS=recompiles to see which guard fails. If a size changes, pad it or "
         "mark it with torch._dynamo.mark_dynamic. If these are the first steps, profile later ones."});
}

} // namespace ringfire
