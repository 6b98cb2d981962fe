#pragma once

#include "core/base/limits.h"
#include "core/model/run.h"

#include <filesystem>

namespace ringfire {

constexpr Limit kRunFileBytes{"bytes in a recorded run", std::size_t{2} << 30};

// The JSON forms of plans and runs, which docs/benchmark.md describes. An Error names `origin`, the place
// and the cause.

std::string writePlan(const Plan& plan);
Plan parsePlan(std::string_view text, const std::string& origin);
Plan readPlanFile(const std::filesystem::path& path);

/// By its first bytes.
bool looksLikeRunFile(const std::filesystem::path& path);
std::string writeRun(const Run& run);
Run parseRun(std::string_view text, const std::string& origin);
Run readRunFile(const std::filesystem::path& path);

} // namespace ringfire
