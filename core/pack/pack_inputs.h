#pragma once

#include "core/import/pack/pack_contents.h"
#include "core/load/source_set.h"

namespace ringfire {

struct PackInput {
    std::shared_ptr<const Source> source;
    PackedFile file; ///< with its name and its stamp
};

/// The files to pack, in the same order for every task that sees them.
struct PackInputs {
    std::vector<PackInput> files;
    std::vector<Problem> unread; ///< under the names that a pack gives them
};

/// Leaves out `output` and what lies in it. Throws an Error if a path holds nothing, or only recorded runs.
PackInputs findPackInputs(const Paths& paths, const std::filesystem::path& output, Progress& progress);

} // namespace ringfire
