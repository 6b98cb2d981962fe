#pragma once

#include "core/import/logs/log_records.h"

namespace ringfire {

/// The logs of one of a scheduler's jobs, with those whose names give no job.
struct ChosenLogs {
    std::vector<const LogRecords*> files;
    /// The logs of other jobs that a capture could as well be of.
    std::vector<std::vector<const LogRecords*>> rivals;
    bool isOfAnotherTime = false;
    std::string note; ///< on what was left out, if anything
};

/// A folder often keeps the logs of earlier jobs. Takes the job whose times are those of a capture, which was recorded
/// at `recordedAt` since the epoch, or else the newest.
ChosenLogs chooseJob(const std::vector<const LogRecords*>& files, std::optional<Nanos> recordedAt);

} // namespace ringfire
