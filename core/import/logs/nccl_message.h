#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ringfire {

/// One of NCCL's own messages, within a line of a log:
///
///     [DATE TIME] HOST:PID:TID [GPU] FILE:LINE (FUNCTION) NCCL WARN TEXT
struct NcclMessage {
    /// All that precedes the host and the date. If the message broke into another program's line, the host has the
    /// last word of that line stuck to it.
    std::string_view before;
    std::string_view date; ///< "2026-03-05 09:14:02"; empty if there is none
    std::string_view host;
    std::int64_t pid = 0;
    int device = 0;
    bool isWarning = false;
    std::string_view text; ///< to the end of the line
};

/// The first in a line.
std::optional<NcclMessage> findNcclMessage(std::string_view line);

} // namespace ringfire
