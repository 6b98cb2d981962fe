#include "ui/collectives/collective_summary.h"

#include "core/report/tables/mean_table.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/figures.h"
#include "ui/widgets/sections.h"

namespace ringfire::ui {
namespace {

FigureRow::Figure figureOfMean(const QString& caption, const Cell& time, const QString& tip, const QString& whyUnknown)
{
    if (!time.isKnown())
        return {caption, QObject::tr("unknown"), whyUnknown, Ink::Dim};
    const Column column{.quantity = Quantity::Time, .read = [&time](std::size_t) { return time; }};
    return {caption, qs(column.text(0)), tip};
}

/// The headlines of what names a rank, or casts doubt on the figures.
QStringList warningsOf(const JobAnalysis& job)
{
    constexpr auto kToldElsewhere = std::to_array<std::string_view>(
        {"bottleneck", "few-gpu-events", "stalled", "wait", "exposed", "victims", "buffer-starts"});
    QStringList headlines;
    for (const Finding& finding : job.findings) {
        if (std::ranges::count(kToldElsewhere, finding.kind) == 0)
            headlines << qs(finding.headline);
    }
    return headlines;
}

} // namespace

CollectiveSummary::CollectiveSummary()
    : m_headline(styledLabel("CollectiveHeadline", TextStyle::Headline))
    , m_figures(new FigureRow("CollectiveFigures"))
    , m_verdict(styledLabel("CollectiveVerdict", TextStyle::Strong, Ink::Warning))
{
    layOutColumn(this, {}, kGap, {m_headline, m_figures, m_verdict});
}

void CollectiveSummary::showMeans(const JobAnalysis& job, const CollectiveMeans& means, bool isFiltered)
{
    const QString scope = tr("For %1").arg(qs(means.describe()));
    const QString untimed = tr("The capture has no times for these calls");
    QList<FigureRow::Figure> figures;
    if (means.stepTime)
        figures << FigureRow::Figure{means.stepTime->inferred ? tr("Inferred step") : tr("Step"),
                                     qs(formatTime(means.stepTime->median)),
                                     tr("The median: %1").arg(qs(means.stepTime->describe()))};
    figures << FigureRow::Figure{tr("Collectives"), qs(meanCountText(means.all.count)), scope};
    figures << figureOfMean(tr("Collective time"), means.all.time, scope, untimed);
    figures << figureOfMean(tr("Exposed"), means.all.exposed, tr("The part that no computation overlaps. ") + scope,
                            untimed);
    figures << figureOfMean(tr("Waiting for other ranks"), means.all.wait, scope,
                            tr("This needs the times of one collective on all its ranks"));
    m_headline->setText(qs(collectiveHeadline(means)));
    m_figures->setFigures(figures);
    QStringList warnings = warningsOf(job);
    if (isFiltered && !warnings.empty())
        warnings.prepend(tr("Over all ranks and steps:"));
    showText(*m_verdict, warnings.join(' '));
}

} // namespace ringfire::ui
