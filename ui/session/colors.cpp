#include "ui/session/colors.h"

namespace ringfire::ui {

Colors::Colors(const Scene& scene, const Look& look)
    : m_scene(scene)
    , m_mode(look.mode)
{
    // Only rules that win anything take a colour from the series, so that the few in sight are far apart.
    std::size_t winners = 0;
    for (RuleIndex rule = 0; rule < scene.verdicts->noRule(); ++rule) {
        const bool wins = scene.totals->rules[rule].won > 0;
        if (look.mode == ColorMode::ByDomain)
            m_colors.push_back(scene.rules().colorOf(scene.verdicts->domainName(rule), look.theme));
        else
            m_colors.push_back(wins ? seriesColor(winners++) : canvasColor(look.theme));
    }
    m_colors.push_back(scene.rules().colorOf(kUnknownDomain, look.theme));
}

Mix Colors::parts(const Mix& mix) const
{
    return m_mode == ColorMode::ByDomain ? byDomain(mix, *m_scene.verdicts) : mix;
}

std::string ruleLabel(const Scene& scene, RuleIndex rule)
{
    return rule == scene.verdicts->noRule() ? "no rule" : scene.rules().rules[rule].id;
}

} // namespace ringfire::ui
