#pragma once

#include "core/base/units.h"

#include <string>

namespace ringfire::bench {

/// Gives every rank the word of rank 0, through the socket that the mpiexec of MPICH or Intel MPI has left open. It
/// speaks version 1 of their process management interface. The word has no spaces and no equals sign.
std::string broadcastByPmi(int socket, int rank, const std::string& word, Nanos timeout);

} // namespace ringfire::bench
