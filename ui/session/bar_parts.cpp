#include "ui/session/bar_parts.h"

#include "core/analysis/overview/job_overview.h"
#include "ui/common/strings.h"

namespace ringfire::ui {

QList<BarPart> barPartsOf(const StepParts& parts, bool onGpus)
{
    const std::array inks{onGpus ? Ink::Compute : Ink::Idle, Ink::Communication, Ink::Copy, Ink::Idle};
    QList<BarPart> bar;
    for (std::size_t part = 0; part < parts.size(); ++part)
        bar.push_back({qs(partName(toId<StepPart>(part), onGpus)), parts[part], inks[part]});
    return bar;
}

QList<BarPart> barPartsOf(const PathBound& bound)
{
    constexpr std::array kInks{Ink::Idle, Ink::Compute, Ink::Copy, Ink::Communication, Ink::Warning};
    QList<BarPart> bar;
    for (std::size_t part = 0; part < bound.size(); ++part)
        bar.push_back({qs(kPathPartTitles[part]), bound[part], kInks[part]});
    return bar;
}

} // namespace ringfire::ui
