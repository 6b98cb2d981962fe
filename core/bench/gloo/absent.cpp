#include "core/bench/backends.h"

namespace ringfire::bench {

Probe probeGloo()
{
    return {DeviceKind::Cpu, "gloo", {}, {}, "this build lacks Gloo. Install libgloo-dev and build again"};
}

std::unique_ptr<Backend> connectGloo(const Membership&)
{
    throw Error(probeGloo().fault);
}

} // namespace ringfire::bench
