#pragma once

#include "core/import/common/read_choices.h"
#include "core/import/pack/pack_database.h"
#include "core/pack/pack_inputs.h"

namespace ringfire {

/// What went into a pack.
struct PackSummary {
    std::size_t files = 0; ///< that hold anything
    std::uint64_t fileBytes = 0;
    std::uint64_t packBytes = 0;
    std::vector<Problem> problems;
    bool foundStepFrame = false;

    /// "8 files of 1.20 GiB in 14.1 MiB".
    [[nodiscard]] std::string describe() const;
};

/// Reads a few files at a time, and adds each to a pack and to its contents. A file that is refused is kept as that.
PackSummary addToPack(const std::vector<PackInput>& inputs, const ReadChoices& choices, PackWriter& writer,
                      PackContents& contents, Progress& progress);

struct PackRequest {
    Paths paths;
    ReadChoices choices;
    std::filesystem::path output;
    TextSink sink; ///< takes the pack in place of that file, if it is set
    FileStamps unchanged; ///< files that must still be as they were
};

/// Packs all that lies at some paths, and writes the file atomically. It replaces no capture but a pack. Throws an
/// Error, and writes nothing, if a file that the user named is refused or no file holds anything.
PackSummary writePack(const PackRequest& request, Progress& progress);

} // namespace ringfire
