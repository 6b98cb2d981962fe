#include "core/base/limits.h"

#include "core/base/error.h"
#include "core/base/units.h"

#include <fmt/core.h>

namespace ringfire {

void Limit::refuse() const
{
    throw Error(fmt::format("past the limit of {} {}", formatCount(static_cast<std::int64_t>(most)), name));
}

} // namespace ringfire
