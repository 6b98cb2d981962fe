#include "core/report/described_graphs.h"
#include "core/report/flame_export.h"

#include <fmt/core.h>

namespace ringfire {

SvgGraph flameGraphOf(const Scene& scene, Theme theme, BoxId top)
{
    const Verdicts& verdicts = *scene.verdicts;
    SvgGraph graph{*scene.flame, scene.capture().frames, top, theme};
    graph.title = fmt::format("{}: {}: {}, by the {} rules", scene.capture().name, scene.describe(),
                              formatWeight(scene.totals->total, scene.unit()), scene.rules().name);
    for (const DomainTotal& domain : scene.totals->domains) {
        graph.legend.push_back({domain.name + " " + formatShare(domain.weight, scene.totals->total),
                                scene.rules().colorOf(domain.name, theme)});
    }
    graph.describe = [&scene, &verdicts, theme](const Tile& tile) {
        const Mix mix = byDomain(scene.mix->of({tile.firstStack, tile.endStack}), verdicts);
        const Weight total = scene.flame->weightBefore(tile.endStack) - scene.flame->weightBefore(tile.firstStack);
        SvgGraph::Box box{neutralFill(theme), {}, scene.withShare(total)};
        for (const RuleWeight& part : mix) {
            const Rgb color = scene.rules().colorOf(verdicts.domainName(part.rule), theme);
            if (mix.size() == 1)
                box.fill = color;
            else
                box.foot.push_back({color, static_cast<double>(part.weight) / static_cast<double>(total)});
            box.figures +=
                fmt::format("\n{} {}{}", verdicts.domainName(part.rule), formatShare(part.weight, total),
                            part.rule == verdicts.noRule() ? "" : ", rule " + scene.rules().rules[part.rule].id);
        }
        return box;
    };
    return graph;
}

std::string flameSvg(const Scene& scene, Theme theme, BoxId top)
{
    return writeSvg(flameGraphOf(scene, theme, top));
}

} // namespace ringfire
