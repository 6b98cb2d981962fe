#include "ui/overview/rank_bars.h"

#include "core/model/mesh.h"
#include "ui/common/strings.h"
#include "ui/session/bar_parts.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr std::size_t kMostRankBars = 12;

int rankBarPitch()
{
    return rowHeight() - 2;
}

} // namespace

RankBars::RankBars()
{
    setObjectName("RankBars");
    setAccessibleName(tr("Each rank's step"));
    setCursor(Qt::PointingHandCursor);
    QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
}

void RankBars::showOverview(std::shared_ptr<const JobOverview> overview)
{
    m_overview = std::move(overview);
    m_grid = rankCount() > kMostRankBars ? std::optional(meshGridOf(*m_overview->job->capture)) : std::nullopt;
    updateGeometry();
    update();
}

QString RankBars::note() const
{
    if (!m_grid)
        return tr("click one to see it alone");
    const QString shading = tr("the bluer, the more exposed communication");
    return m_grid->axes.empty() ? shading : qs(m_grid->axes) + "; " + shading;
}

int RankBars::cellSize(int width) const
{
    return std::clamp(width / static_cast<int>(m_grid->columns), 3, kWide + kGap);
}

int RankBars::heightForWidth(int width) const
{
    return m_grid ? cellSize(width) * static_cast<int>(m_grid->rows) : rankBarPitch() * static_cast<int>(rankCount());
}

QSize RankBars::sizeHint() const
{
    return {4 * kWide, heightForWidth(width())};
}

QRect RankBars::placeOf(std::size_t rank) const
{
    if (!m_grid)
        return {0, rankBarPitch() * static_cast<int>(rank), width(), rankBarPitch()};
    const int cell = cellSize(width());
    const MeshGrid::Place place = m_grid->places[rank];
    return {cell * static_cast<int>(place.column), cell * static_cast<int>(place.row), cell, cell};
}

std::optional<std::size_t> RankBars::rankAt(const QPoint& position) const
{
    for (std::size_t rank = 0; rank < rankCount(); ++rank) {
        if (placeOf(rank).contains(position))
            return rank;
    }
    return std::nullopt;
}

bool RankBars::isStraggler(std::size_t rank) const
{
    return std::ranges::count(m_overview->job->skew.stragglers, rank, &Straggler::rank) > 0;
}

QString RankBars::tipOf(std::size_t rank) const
{
    const std::optional<StepParts>& parts = m_overview->parts.ranks[rank];
    const QString name = "<b>" + html(labelInMesh(m_overview->job->capture->ranks[rank]), 80) + "</b>";
    return name + (isStraggler(rank) ? tr(" is a straggler") : "")
        + (parts ? barPartsTip(barPartsOf(*parts, m_overview->parts.onGpus))
                 : tr("<br>Its files do not tell where its time goes."));
}

void RankBars::paintBars(QPainter& painter) const
{
    const std::vector<Rank>& ranks = m_overview->job->capture->ranks;
    int labels = 0;
    for (const Rank& rank : ranks)
        labels = std::max(labels, QFontMetrics(fontOf(TextStyle::Strong)).horizontalAdvance(qs(rank.label())));
    labels = std::min(labels, width() / 3) + kMargin;

    for (std::size_t rank = 0; rank < rankCount(); ++rank) {
        const QRect row = placeOf(rank);
        painter.setOpacity(m_overview->filter.rank.value_or(rank) == rank ? 1 : 0.45);
        painter.setFont(fontOf(isStraggler(rank) ? TextStyle::Strong : TextStyle::Body));
        painter.setPen(colorOf(isStraggler(rank) ? Ink::Warning : Ink::Text));
        painter.drawText(
            row, Qt::AlignVCenter,
            painter.fontMetrics().elidedText(qs(printable(ranks[rank].label())), Qt::ElideMiddle, labels - kGap));
        const QRect bar = row.adjusted(labels, kTight, 0, -kTight);
        painter.setPen(colorOf(Ink::Dim));
        if (const std::optional<StepParts>& parts = m_overview->parts.ranks[rank])
            drawBarParts(painter, bar, barPartsOf(*parts, m_overview->parts.onGpus));
        else
            painter.drawText(row.adjusted(labels, 0, 0, 0), Qt::AlignVCenter, tr("unknown"));
    }
}

void RankBars::paintGrid(QPainter& painter) const
{
    const auto exposedOf = [](const std::optional<StepParts>& parts) {
        return parts ? (*parts)[toIndex(StepPart::Communication)] : 0;
    };
    const Nanos most = std::max<Nanos>(exposedOf(std::ranges::max(m_overview->parts.ranks, {}, exposedOf)), 1);
    painter.setFont(fontOf(TextStyle::Small));
    for (std::size_t rank = 0; rank < rankCount(); ++rank) {
        const std::optional<StepParts>& parts = m_overview->parts.ranks[rank];
        const QRect cell = placeOf(rank).adjusted(0, 0, -1, -1);
        const float share = static_cast<float>(exposedOf(parts)) / static_cast<float>(most);
        const QColor fill =
            parts ? blend(colorOf(Ink::Neutral), colorOf(Ink::Communication), share) : colorOf(Ink::Page);
        painter.fillRect(cell, fill);
        if (!parts)
            painter.fillRect(cell, QBrush(colorOf(Ink::Idle), Qt::BDiagPattern));
        if (isStraggler(rank) || m_overview->filter.rank == rank) {
            painter.setPen(QPen(colorOf(isStraggler(rank) ? Ink::Warning : Ink::Text), 2));
            painter.drawRect(cell.adjusted(1, 1, -1, -1));
        }
        const std::optional<int> number = m_overview->job->capture->ranks[rank].number;
        painter.setPen(QColor(labelColor(fill.rgb() & RGB_MASK)));
        if (number
            && painter.fontMetrics().horizontalAdvance(QString(QString::number(rankCount() - 1).size(), '0')) + kTight
                < cell.width())
            painter.drawText(cell, Qt::AlignCenter, QString::number(*number));
    }
}

void RankBars::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    if (m_grid)
        paintGrid(painter);
    else if (m_overview)
        paintBars(painter);
}

bool RankBars::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const std::optional<std::size_t> rank = rankAt(help->pos()))
        QToolTip::showText(help->globalPos(), tipOf(*rank), this, placeOf(*rank));
    return true;
}

void RankBars::mouseReleaseEvent(QMouseEvent* event)
{
    if (const std::optional<std::size_t> rank = rankAt(event->pos()); rank && event->button() == Qt::LeftButton)
        emit chosen(*rank);
}

} // namespace ringfire::ui
