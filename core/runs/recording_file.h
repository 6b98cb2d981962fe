#pragma once

#include "core/import/common/read_choices.h"
#include "core/load/source_set.h"
#include "core/model/recording.h"

#include <filesystem>
#include <memory>

namespace ringfire {

/// Among the notes of a recording. It means nothing to those who set its files against each other.
constexpr std::string_view kSeveralFilesNote =
    "Several files measure the same collective, and count as one recording. To "
    "compare them with each other, give them one by one.";

/// A recorded run, or a folder that holds some and no trace or snapshot.
bool holdsRecordedRuns(const SourceSet& set, const Progress& progress);
/// The same, without listing or unpacking more than it takes to tell. False for a pipe, which this would use up.
bool holdsRecordedRuns(const std::filesystem::path& path, Progress& progress);

/// Reads files, folders and archives of recorded runs, or else of traces, as one recording. `kind` is the collective of
/// logs that do not name theirs. An Error names the file.
Recording readRecording(const std::vector<std::filesystem::path>& paths, std::optional<CollectiveKind> kind,
                        Progress& progress, const ReadChoices& choices = {});
Recording readRecordingFrom(const std::vector<SourceSet>& sets, std::optional<CollectiveKind> kind, Progress& progress,
                            const ReadChoices& choices = {});

/// A job's collectives, with a run for each kind, group size and backend.
Recording recordingOf(std::shared_ptr<const Capture> capture, const Progress& progress);

} // namespace ringfire
