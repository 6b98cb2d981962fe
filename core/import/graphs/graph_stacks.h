#pragma once

#include "core/import/common/importer.h"

namespace ringfire {

/// Gives the kernels of replayed graphs the stacks and the operators' shapes of their capture, and notes how many got
/// any. Of `given` it takes those of the file's rank or else of the lowest, and without any the file's own.
void borrowGraphStacks(const GraphCaptures& given, const Progress& progress, ImportedFile& file);

/// A collective names the stack of its kernel. Call this after kernels have been given other stacks.
void followMovedKernels(Rank& rank);

} // namespace ringfire
