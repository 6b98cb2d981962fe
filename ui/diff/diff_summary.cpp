#include "ui/diff/diff_summary.h"

#include "core/report/diff_report.h"
#include "core/report/tables/diff_tables.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/widgets/figures.h"
#include "ui/widgets/sections.h"

namespace ringfire::ui {

DiffSummary::DiffSummary()
    : m_headline(styledLabel("DiffHeadline", TextStyle::Headline))
    , m_figures(new FigureRow("DiffFigures", TextStyle::Strong))
    , m_notes(styledLabel("DiffNotes", TextStyle::Body, Ink::Dim))
{
    layOutColumn(this, {kMargin, 0, kMargin, kTight}, kTight, {m_headline, m_figures, m_notes});
}

void DiffSummary::describe(const Diff& diff)
{
    std::vector<std::string> notes = diff.notes;
    QList<FigureRow::Figure> figures;
    const auto& [base, candidate] = diff.steps.times;
    if (base && candidate) {
        const QString spread = tr("The median step time ± its median absolute deviation");
        const StepVerdict verdict = diff.steps.verdict();
        const Change steps{base->median, candidate->median};
        const auto told = [](const Change& change, Unit unit) {
            return differenceOf(change) == 0 ? tr("none")
                                             : qs(differenceText(change, unit) + " (" + relativeText(change) + ')');
        };
        // Beside the time of one step, a sum over steps and ranks must say that it is one.
        const bool isSum = diff.unit() == Unit::Time && !diff.perStep && !diff.request.perRank;
        const QString metric = qs(diffMetricTitle(diff));
        figures = {{tr("Baseline step"), qs(base->describe()), spread},
                   {tr("Candidate step"), qs(candidate->describe()), spread},
                   {tr("Change"), told(steps, Unit::Time),
                    tr("A change counts if it is over %1% and larger than the variation between steps on either side")
                        .arg(StepChange::kLeastPercent),
                    verdict == StepVerdict::Same ? Ink::Text : (verdict == StepVerdict::Faster ? Ink::Good : Ink::Bad)},
                   {isSum ? tr("%1, total").arg(metric) : metric,
                    tr("%1 to %2")
                        .arg(qs(formatWeight(diff.total.base, diff.unit())),
                             qs(formatWeight(diff.total.candidate, diff.unit()))),
                    qs(diffHeadline(diff))}};
    }
    // That a side has no steps is a caveat, and no result.
    notes.insert(notes.begin(), base && candidate ? stepVerdictCaveat(diff) : stepHeadline(diff));
    m_headline->setText(qs(base && candidate ? verdictHeadline(diff) : diffHeadline(diff)));
    m_figures->setFigures(figures);
    m_figures->setVisible(!figures.empty());
    showText(*m_notes, qs(join(notes, " ")).trimmed());
}

} // namespace ringfire::ui
