#pragma once

#include "core/model/capture.h"

#include <span>
#include <string_view>

namespace ringfire {

struct QueryExample {
    std::string_view title;
    std::string_view query;
};

/// What users ask most. docs/sql.md shows each.
std::span<const QueryExample> queryExamples();
/// One that asks about what the capture holds.
const QueryExample& firstExampleFor(const Capture& capture);

} // namespace ringfire
