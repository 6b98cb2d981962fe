#pragma once

#include "core/base/progress.h"
#include "core/import/common/read_choices.h"
#include "core/model/recording.h"

#include <filesystem>
#include <memory>

namespace ringfire {

struct Capture;

/// A recorded run, or a folder that holds some and no trace or snapshot.
bool holdsRecordedRuns(const std::filesystem::path& path);

/// Reads files and folders of recorded runs, or else of traces, as one recording. `kind` is the collective of
/// logs that do not name theirs. An Error names the file.
Recording readRecording(const std::vector<std::filesystem::path>& paths, std::optional<CollectiveKind> kind,
                        Progress& progress, const ReadChoices& choices = {});

/// A job's collectives, with a run for each kind, group size and backend.
Recording recordingOf(std::shared_ptr<const Capture> capture, const Progress& progress);

} // namespace ringfire
