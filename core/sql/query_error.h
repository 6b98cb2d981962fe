#pragma once

#include "core/base/error.h"

#include <optional>
#include <string>

namespace ringfire {

/// A fault of a query's text. Its message starts with "query:LINE:COLUMN: " where the place is known.
class QueryError : public Error {
public:
    QueryError(std::string_view query, std::optional<std::size_t> at, std::string_view cause);

    std::optional<std::size_t> offset; ///< in bytes
};

/// What SQLite says of a query that it cannot run, with the next step. `wasRefused` if it does more than read.
QueryError explainQueryFault(std::string_view query, std::optional<std::size_t> at, std::string_view message,
                             bool wasRefused);

} // namespace ringfire
