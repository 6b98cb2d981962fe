#pragma once

#include "core/import/logs/nccl_message.h"

#include <set>
#include <string>
#include <vector>

// Finding what nccl-tests printed in a line, whatever a launcher or a collector of logs put before it.

namespace ringfire {

using LogWords = std::vector<std::string_view>;

LogWords logWordsOf(std::string_view line);
bool isFigure(std::string_view word);

/// Whether a line holds a tag of mpirun after its start. One stands before each piece in which a row arrives.
bool hasInnerTag(std::string_view line);
std::string withoutInnerTags(std::string_view line);

/// A comment, a row, or what may be the rest of a row.
struct LogRecord {
    enum class Type : std::uint8_t { Comment, Row, Other };
    Type type = Type::Other;
    std::string_view text;
};

class RecordFinder {
public:
    /// `message` is the line's message of NCCL, if it has one. That is no part of the record.
    LogRecord find(std::string_view line, const std::optional<NcclMessage>& message);
    void addHost(std::string_view host);

private:
    [[nodiscard]] std::string_view withoutHost(std::string_view text, std::string_view lastWord) const;

    std::size_t m_prefixFields = 0; ///< before the last comment or row
    std::set<std::string, std::less<>> m_hosts;
};

} // namespace ringfire
