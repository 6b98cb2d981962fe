#pragma once

#include "core/import/logs/log_records.h"
#include "core/io/input_file.h"

namespace ringfire {

// Records are found wherever they stand in a line, and all other text is passed over. Errors do not name the file.

LogRecords readLog(std::string_view text, const std::string& name);
LogRecords readLog(InputFile& input);

} // namespace ringfire
