#pragma once

#include "ui/session/session.h"

namespace ringfire::ui {

/// The colour that each rule's weight is drawn in, for one scene and look.
class Colors {
public:
    Colors(const Scene& scene, const Look& look);

    [[nodiscard]] Rgb of(RuleIndex rule) const { return m_colors[rule]; }
    /// The parts of a mix that have different colours, the heaviest first.
    [[nodiscard]] Mix parts(const Mix& mix) const;

private:
    const Scene& m_scene;
    ColorMode m_mode;
    std::vector<Rgb> m_colors;
};

/// A rule's id, or "no rule".
std::string ruleLabel(const Scene& scene, RuleIndex rule);

} // namespace ringfire::ui
