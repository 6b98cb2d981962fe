#pragma once

#include "core/import/logs/log_records.h"
#include "core/io/input_file.h"
#include "core/model/capture.h"

namespace ringfire {

/// The records of a file that no other format is sure of, if it is a log or a dump of py-spy. `head` is its start.
/// Nothing but the start is read of a file in a folder whose name is not that of a log, unless it has records there.
std::optional<LogRecords> readIfLog(const std::shared_ptr<const Source>& source, std::string_view head,
                                    bool foundInFolder, Progress& progress, ProblemLog& problems);

/// Gives each log to the captures that lie nearest to it, and their ranks the hosts that it names. Logs that fit
/// no capture make one of their own, at the end. Returns the index of a capture for each log.
std::vector<std::size_t> attachLogs(const std::vector<const LogRecords*>& logs, std::vector<Capture>& captures);

} // namespace ringfire
