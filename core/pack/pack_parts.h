#pragma once

#include "core/base/placement.h"
#include "core/pack/pack_files.h"

namespace ringfire {

enum class FileSharing : std::uint8_t { AllTasks, TasksOfANode };

struct PartSummary : PackSummary {
    std::size_t packedBefore = 0; ///< files of this task's share
    std::filesystem::path part; ///< empty if there was nothing to do
};

/// Packs one task's share of the files into a part in `folder`, less what the parts there already hold. Tasks never
/// wait for each other. Throws an Error if those parts are of other files.
PartSummary writePart(const Paths& paths, const ReadChoices& choices, const std::filesystem::path& folder,
                      const Placement& task, FileSharing sharing, Progress& progress);

} // namespace ringfire
