#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ringfire {

enum class Theme : std::uint8_t { Light, Dark };

/// 0xRRGGBB.
using Rgb = std::uint32_t;

constexpr std::string_view kUnknownDomain = "UNKNOWN";

std::optional<Rgb> builtInColor(std::string_view domain, Theme theme);
std::vector<std::string> builtInDomains();
/// A colour that depends on `name` alone, so that it is the same for everyone who opens a rule file.
Rgb colorFromName(std::string_view name);
/// Colours for a numbered series, with neighbours far apart.
Rgb seriesColor(std::size_t index);
/// Black or white, whichever contrasts more with `fill`.
Rgb labelColor(Rgb fill);
Rgb canvasColor(Theme theme);

/// "#1491A0".
std::string colorText(Rgb color);
std::optional<Rgb> parseColor(std::string_view text);

} // namespace ringfire
