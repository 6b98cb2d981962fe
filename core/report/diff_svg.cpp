#include "core/report/diff_svg.h"

#include "core/report/described_graphs.h"
#include "core/report/diff_report.h"
#include "core/report/tables/diff_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

struct ThemedShade {
    std::string_view label;
    Rgb light;
    Rgb dark;
};

// Unlike red, magenta holds enough blue to stay apart from green for those who confuse the two.
constexpr std::array<ThemedShade, 9> kThemedShades{{
    {"gone", 0x1B6E1B, 0x8AF07A},
    {"−50%", 0x2FA52F, 0x3FC43A},
    {"−10%", 0x7EDC72, 0x238A23},
    {"−2%", 0xC8F7C8, 0x1A6018},
    {"same", 0, 0},
    {"+2%", 0xFDD0F2, 0x661A52},
    {"+10%", 0xF291D8, 0xA31F80},
    {"+50%", 0xD934A8, 0xE03CB2},
    {"new", 0x9C0F73, 0xFF8FDF},
}};
constexpr std::size_t kSameShade = kThemedShades.size() / 2;

Rgb fillOfShade(std::size_t shade, Theme theme)
{
    if (shade == kSameShade)
        return neutralFill(theme);
    return theme == Theme::Dark ? kThemedShades[shade].dark : kThemedShades[shade].light;
}

} // namespace

std::vector<ChangeShade> changeShades(Theme theme)
{
    std::vector<ChangeShade> shades;
    shades.reserve(kThemedShades.size());
    for (std::size_t shade = 0; shade < kThemedShades.size(); ++shade)
        shades.push_back({kThemedShades[shade].label, fillOfShade(shade, theme)});
    return shades;
}

Rgb changeColor(const Change& change, Theme theme)
{
    const Weight moved = differenceOf(change);
    std::size_t strength = moved == 0 ? 0 : kSameShade;
    if (change.base > 0 && change.candidate > 0) {
        const double share = std::abs(static_cast<double>(moved)) / static_cast<double>(change.base);
        constexpr std::array kLeastShares{0.02, 0.1, 0.5};
        strength = std::ranges::upper_bound(kLeastShares, share) - kLeastShares.begin();
    }
    return fillOfShade(moved < 0 ? kSameShade - strength : kSameShade + strength, theme);
}

std::string diffPictureTitle(const Diff& diff)
{
    return fmt::format("From {} to {}. {}", diff.request.sides.base.describe(), diff.request.sides.candidate.describe(),
                       diffHeadline(diff));
}

SvgGraph diffGraphOf(const Diff& diff, Theme theme, BoxId top)
{
    SvgGraph graph{diff.graph->flame(), diff.pairing->merged.frames, top, theme, diffPictureTitle(diff)};
    for (const ChangeShade& shade : changeShades(theme))
        graph.legend.push_back({std::string(shade.label), shade.color});
    graph.describe = [&diff, theme](const Tile& tile) {
        const Change change = diff.graph->between(tile.firstStack, tile.endStack);
        return SvgGraph::Box{changeColor(change, theme),
                             {},
                             fmt::format("{} to {} ({})", formatWeight(change.base, diff.unit()),
                                         formatWeight(change.candidate, diff.unit()), relativeText(change))};
    };
    return graph;
}

std::string diffSvg(const Diff& diff, Theme theme, BoxId top)
{
    return writeSvg(diffGraphOf(diff, theme, top));
}

} // namespace ringfire
