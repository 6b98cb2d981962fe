#include "ui/overview/rank_table.h"

#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

/// A colour and a share of the cell's width, in turns.
constexpr int kSegmentsRole = FirstFreeRole;

class SegmentDelegate : public CellDelegate {
public:
    using CellDelegate::CellDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        CellDelegate::paint(painter, option, index);
        const QVariantList segments = index.data(kSegmentsRole).toList();
        const QRectF all = option.rect.adjusted(kMargin, kRadius, -kTight, -kRadius);
        double left = all.left();
        for (qsizetype i = 0; i + 1 < segments.size(); i += 2) {
            const double width = all.width() * segments[i + 1].toDouble();
            painter->fillRect(QRectF(left, all.top(), width, all.height()), segments[i].value<QColor>());
            left += width;
        }
    }
};

QVariantList domainSegments(const Totals& totals, Weight longest, const RuleSet& rules, Theme theme)
{
    QVariantList segments;
    for (const DomainTotal& domain : totals.domains)
        segments << QColor(rules.colorOf(domain.name, theme)) << shareOf(domain.weight, longest);
    return segments;
}

QString domainsTip(const Totals& totals, const RuleSet& rules, Theme theme)
{
    QString rows;
    for (const DomainTotal& domain : totals.domains) {
        rows += QString("<tr><td>%1 %2</td><td align=right>&nbsp;%3</td><td align=right>&nbsp;%4</td></tr>")
                    .arg(htmlSwatch(rules.colorOf(domain.name, theme)), html(domain.name),
                         html(formatTime(domain.weight)), html(formatShare(domain.weight, totals.total)));
    }
    return "<table>" + rows + "</table>";
}

} // namespace

RankTable::RankTable(Session& session)
    : TableView("RankTable", tr("Time by rank and step"), {11, 9, 0, 9, 11, 9, 14, 8, 8, 14})
    , m_session(session)
{
    setIndentation(fontMetrics().height());
    header()->setMinimumSectionSize(7 * fontMetrics().horizontalAdvance('0'));
    setRootIsDecorated(true);
    setExpandsOnDoubleClick(false);
    setItemDelegateForColumn(Domains, new SegmentDelegate(this));
    followClicks();

    connect(this, &TableView::followed, this, [this](const EvidenceLookup& lookup) {
        if (isVisible() && !m_work.isRunning() && !m_session.isBusy())
            m_session.lookUpEvidence(lookup);
    });
    connect(this, &QTreeView::expanded, this, &RankTable::fitHeight);
    connect(this, &QTreeView::collapsed, this, &RankTable::fitHeight);
    connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, &RankTable::fitHeight);
    session.watch(m_work, {Tab::Overview});
}

bool RankTable::hasRows(const Scene& scene, const JobAnalysis& job)
{
    return scene.unit() == Unit::Time && (job.breakdowns.size() > 1 || job.stepTime || job.pacingRank);
}

void RankTable::showJob(const std::shared_ptr<const Scene>& scene, const std::shared_ptr<const JobAnalysis>& job)
{
    m_scene = scene;
    m_job = job;
    fill();
}

void RankTable::showEvent(QShowEvent*)
{
    fill();
}

void RankTable::fill()
{
    if (!m_scene || !isVisible() || !hasRows(*m_scene, *m_job)) {
        m_work.cancel();
        return clear();
    }
    m_work.start([this, scene = m_scene, job = m_job](Progress& progress) {
        return
            [this, job, times = std::make_shared<const RankTimes>(scene, *job, progress)] { showTimes(times, *job); };
    });
}

void RankTable::showTimes(const std::shared_ptr<const RankTimes>& times, const JobAnalysis& job)
{
    const Theme theme = m_session.look().theme;
    const Weight longest = std::ranges::max_element(times->totals, {}, &Totals::total)->total;
    const auto domainsCell = [=](std::size_t row, int column, int role) -> QVariant {
        if (column != Domains || times->rows[row].depth > 0)
            return {};
        const Totals& totals = times->totals[times->rows[row].rank];
        if (role == kSegmentsRole)
            return domainSegments(totals, longest, times->scene->rules(), theme);
        if (role == Qt::ToolTipRole)
            return domainsTip(totals, times->scene->rules(), theme);
        return {};
    };
    setTable(rankTimeTree(times), {.ownData = domainsCell});
    setColumnHidden(StepTime, !job.stepTime);
    for (int column = Compute; column < ColumnCount; ++column)
        setColumnHidden(column, !job.pacingRank);
    if (topRowCount() == 1)
        expandAll();
    fitHeight();
}

void RankTable::fitHeight()
{
    int rows = 0;
    for (int row = 0; row < topRowCount(); ++row) {
        const QModelIndex rank = model()->index(row, 0);
        rows += 1 + (isExpanded(rank) ? model()->rowCount(rank) : 0);
    }
    const int bar = horizontalScrollBar()->maximum() > 0 ? horizontalScrollBar()->sizeHint().height() : 0;
    constexpr int kMostRows = 16;
    setFixedHeight(bar + header()->sizeHint().height() + std::min(rows, kMostRows) * sizeHintForRow(0)
                   + 2 * frameWidth() + 2);
}

} // namespace ringfire::ui
