#pragma once

#include <string_view>

namespace ringfire {

/// How every HTML report starts. One quotes logs and names, and must not be taken for what it quotes.
constexpr std::string_view kReportMark = "<!DOCTYPE html>\n<!-- A report of Ringfire -->\n";

} // namespace ringfire
