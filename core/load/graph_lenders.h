#pragma once

#include "core/base/paths.h"
#include "core/import/common/importer.h"

namespace ringfire {

/// Which files of a load have graphs that others captured. The numbers are indices into those files.
struct GraphLoans {
    /// Each gets the captures that lie nearest to it.
    std::vector<std::pair<std::size_t, GraphCaptures>> borrowers;
    /// Found in a job's folder, and no part of the job.
    std::vector<std::size_t> lenders;
};

/// A file that was refused is null.
GraphLoans findGraphLoans(const std::vector<const ImportedFile*>& files);

/// The graphs that the files at some paths capture. A path that captures none is there too, so that it can be named.
GraphCaptures readGraphCaptures(const Paths& paths, ChunkOptions chunks, Progress& progress,
                                std::vector<Problem>& refusals);

} // namespace ringfire
