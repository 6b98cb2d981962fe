#include "core/rules/palette.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ringfire {
namespace {

struct Swatch {
    std::string_view domain;
    std::string_view kernelDomain; ///< of the `kernels` set, which reuses the colours
    Rgb light;
    Rgb dark;
};

// Chosen to stay apart under the three kinds of colour blindness. Lightness carries much of the distance,
// so they are never shaded.
constexpr std::array kSwatches{
    Swatch{"NET", {}, 0x3269C3, 0x287DD7},
    Swatch{"NET_SETUP", {}, 0x87DCFF, 0x91DCF5},
    Swatch{"FSDP", "MOE", 0x4B3773, 0x414BA0},
    Swatch{"EMBEDDING", {}, 0x9196F0, 0x9BA5FF},
    Swatch{"ACTIVATION", "GEMM", 0xE68C19, 0xE19B05},
    Swatch{"PARAMETER", "NORM", 0x6E8C64, 0x4B785A},
    Swatch{"BACKWARD", "CONV", 0xBE4B05, 0xC85F1E},
    Swatch{"RECOMPUTE", {}, 0x0A3C3C, 0x1E3C28},
    Swatch{"OPTIMIZER", "ATTENTION", 0x96506E, 0x9B5A7D},
    Swatch{"COMPILE", "QUANTISE", 0x643C23, 0x7D4619},
    Swatch{"DATA", "ELEMENTWISE", 0xBEE1A0, 0x96AF82},
    Swatch{"MEMCPY", {}, 0x1491A0, 0x23A5AF},
    Swatch{"SYNC", {}, 0xFAE141, 0xEBE67D},
    Swatch{"STATS", "REDUCE", 0xC8A09B, 0xE6BEC3},
    Swatch{"CHECKPOINT", {}, 0xF5735A, 0xFF8C6E},
    Swatch{"GC", {}, 0x8C8C14, 0xA0A00A},
    Swatch{kUnknownDomain, {}, 0xD9D9D9, 0x4A4C50},
};

/// Hue in turns; the rest from 0 to 1.
Rgb fromHsl(double hue, double saturation, double lightness)
{
    const auto channel = [&](double offset) {
        const double k = std::fmod(offset + hue * 12, 12);
        const double value =
            lightness - saturation * std::min(lightness, 1 - lightness) * std::clamp(std::min(k - 3, 9 - k), -1.0, 1.0);
        return static_cast<Rgb>(std::lround(value * 255));
    };
    return channel(0) << 16 | channel(8) << 8 | channel(4);
}

} // namespace

std::optional<Rgb> builtInColor(std::string_view domain, Theme theme)
{
    for (const Swatch& swatch : kSwatches) {
        if (domain == swatch.domain || (!domain.empty() && domain == swatch.kernelDomain))
            return theme == Theme::Light ? swatch.light : swatch.dark;
    }
    return std::nullopt;
}

std::vector<std::string> builtInDomains()
{
    std::vector<std::string> names;
    names.reserve(kSwatches.size());
    for (const Swatch& swatch : kSwatches)
        names.emplace_back(swatch.domain);
    return names;
}

Rgb colorFromName(std::string_view name)
{
    std::uint32_t hash = 2166136261U; // FNV-1a
    for (const char c : name)
        hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
    hash ^= hash >> 16;
    // The greens and the pinks, which the built-in colours leave free.
    const double spread = (hash % 1024) / 1024.0;
    return fromHsl(hash & 1024 ? 0.22 + 0.22 * spread : 0.76 + 0.22 * spread, 0.75, 0.42 + 0.08 * ((hash >> 11) % 4));
}

Rgb seriesColor(std::size_t index)
{
    constexpr double kGoldenTurn = 0.381966;
    return fromHsl(std::fmod(0.6 + kGoldenTurn * static_cast<double>(index), 1), 0.6,
                   0.42 + 0.14 * static_cast<double>(index % 3));
}

Rgb labelColor(Rgb fill)
{
    const auto linear = [&](int shift) {
        const double value = ((fill >> shift) & 0xFF) / 255.0;
        return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    };
    const double luminance = 0.2126 * linear(16) + 0.7152 * linear(8) + 0.0722 * linear(0);
    return (luminance + 0.05) / 0.05 >= 1.05 / (luminance + 0.05) ? 0x000000 : 0xFFFFFF;
}

Rgb canvasColor(Theme theme)
{
    return theme == Theme::Light ? 0xFFFFFF : 0x1B1D21;
}

std::string colorText(Rgb color)
{
    return fmt::format("#{:06X}", color);
}

std::optional<Rgb> parseColor(std::string_view text)
{
    return text.size() == 7 && text[0] == '#' ? parseInteger<Rgb>(text.substr(1), 16) : std::nullopt;
}

} // namespace ringfire
