#include "ui/collectives/wait_map.h"

#include "core/table/table.h"
#include "ui/common/chart_style.h"
#include "ui/common/strings.h"
#include "ui/common/style.h"
#include "ui/common/theme.h"

#include <QtWidgets>
#include <fmt/core.h>

#include <cmath>

namespace ringfire::ui {
namespace {

constexpr int kLastDot = 5;

/// By CollectiveKind.
constexpr std::array kKindInitials{"AR", "AG", "RS", "A2A", "BC", "Red", "Gat", "Sca", "P2P", "Bar"};

/// By the square root, so that one long wait does not wash out the rest.
QColor colorOfWait(double share)
{
    const QColor strong = blend(colorOf(Ink::Communication), colorOf(Ink::Text), 0.15F);
    return blend(colorOf(Ink::Hover), strong, static_cast<float>(std::sqrt(share)));
}

void drawLastDot(QPainter& painter, const QPointF& middle)
{
    drawRounded(painter, QRectF(middle - QPointF(kLastDot, kLastDot) / 2, QSizeF(kLastDot, kLastDot)),
                colorOf(Ink::Warning));
}

} // namespace

WaitMap::WaitMap()
{
    setAccessibleName(tr("Wait by rank and collective"));
    setFocusPolicy(Qt::StrongFocus);
    setFont(fontOf(TextStyle::Small));
    setMinimumSize(11 * kWide, 5 * rowHeight());
}

void WaitMap::showGrid(std::shared_ptr<const JobAnalysis> job, WaitGrid grid)
{
    m_job = std::move(job);
    m_grid = std::move(grid);
    m_cursor = {};
    update();
}

QString WaitMap::caption() const
{
    return m_grid.columns == m_grid.collectives ? tr("each collective, in the order called")
                                                : tr("%1; each column shows the longest wait among several")
                                                      .arg(qs(formatCount(m_grid.collectives, "collective")));
}

QRect WaitMap::area() const
{
    QFont bold = font();
    bold.setBold(true);
    const int ranks = QFontMetrics(bold).horizontalAdvance(qs(m_job->capture->ranks.back().label()));
    const int line = fontMetrics().height() + kTight;
    return rect().adjusted(ranks + kGap, line, -1, -2 * line - kTight);
}

const Collective& WaitMap::callIn(std::size_t column) const
{
    std::size_t rank = 0;
    while (!m_grid.at(rank, column))
        ++rank;
    return callOf(*m_job->capture, m_grid.at(rank, column)->call);
}

bool WaitMap::marksTheLast() const
{
    const QSize cell = rectOf(0, 0).size();
    return m_grid.columns == m_grid.collectives && std::min(cell.width(), cell.height()) >= kLastDot + 2;
}

QRect WaitMap::rectOf(std::size_t rank, std::size_t column) const
{
    const QRect all = area();
    const auto corner = [&](std::size_t row, std::size_t place) {
        return all.topLeft()
            + QPoint(static_cast<int>(place * all.width() / m_grid.columns),
                     static_cast<int>(row * all.height() / m_grid.ranks));
    };
    const QPoint size = corner(rank + 1, column + 1) - corner(rank, column);
    const auto inside = [](int length) { return length > 5 ? length - 1 : std::max(length, 1); };
    return {corner(rank, column), QSize(inside(size.x()), inside(size.y()))};
}

std::optional<WaitMap::Spot> WaitMap::spotAt(QPoint point) const
{
    if (m_grid.columns == 0 || !area().contains(point))
        return std::nullopt;
    const QRect all = area();
    return Spot{(point.y() - all.top()) * m_grid.ranks / all.height(),
                (point.x() - all.left()) * m_grid.columns / all.width()};
}

std::string WaitMap::describe(Spot spot) const
{
    const std::string rank = m_job->capture->ranks[spot.rank].label();
    const std::optional<WaitGrid::Cell>& cell = m_grid.at(spot.rank, spot.column);
    if (!cell)
        return rank + " takes no part";
    const Collective& call = callOf(*m_job->capture, cell->call);
    const Match& match = *m_job->matching.matchOf(cell->call);
    const std::string role = cell->wait == 0 ? "arrives last" : "waits " + formatCell(cell->wait, Quantity::Time);
    std::string text = fmt::format("{} {} in {}", rank, role, describeCall(*m_job->capture, cell->call));
    if (call.step)
        text += fmt::format(", step {}", *call.step);
    text += fmt::format(". The transfer takes {}.", formatCell(match.transfer, Quantity::Time));
    if (match.inherited)
        text += " Skew in the first collective dates from before the capture.";
    return text;
}

void WaitMap::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    if (m_grid.columns == 0)
        return paintNothing(painter);
    paintCells(painter);
    paintRanks(painter);
    painter.setFont(font());
    painter.setPen(colorOf(Ink::Dim));
    paintColumns(painter);
    paintSteps(painter);
    paintScale(painter);
    if (hasFocus()) {
        const QRect box = rectOf(m_cursor.rank, m_cursor.column);
        painter.setPen(colorOf(Ink::Text));
        painter.drawRect(box.adjusted(-1, -1, 0, 0));
        painter.setPen(colorOf(Ink::Page));
        painter.drawRect(box.adjusted(0, 0, -1, -1));
    }
}

void WaitMap::paintNothing(QPainter& painter) const
{
    if (!m_job)
        return;
    const QRect frame = rect().adjusted(0, kGap, 0, -2 * (fontMetrics().height() + kGap));
    drawRounded(painter, frame, Qt::transparent, colorOf(Ink::Border));
    painter.setFont(fontOf(TextStyle::Body));
    painter.setPen(colorOf(Ink::Dim));
    painter.drawText(
        frame.adjusted(kMargin, 0, -kMargin, 0), Qt::AlignCenter | Qt::TextWordWrap,
        m_grid.ranks > 1 || m_job->capture->worldSize == 1
            ? tr("No collective could be matched across ranks, so the wait is unknown.")
            : tr("One rank's trace cannot tell wait from transfer. Open the traces of all ranks together."));
}

void WaitMap::paintCells(QPainter& painter) const
{
    constexpr int kShades = 64;
    std::array<QColor, kShades + 1> shades;
    for (int shade = 0; shade <= kShades; ++shade)
        shades[shade] = colorOfWait(std::pow(static_cast<double>(shade) / kShades, 2));
    std::vector<QRect> columns(m_grid.columns);
    for (std::size_t column = 0; column < m_grid.columns; ++column)
        columns[column] = rectOf(0, column);
    const bool hasDots = marksTheLast();
    for (std::size_t rank = 0; rank < m_grid.ranks; ++rank) {
        const QRect row = rectOf(rank, 0);
        for (std::size_t column = 0; column < m_grid.columns; ++column) {
            const std::optional<WaitGrid::Cell>& cell = m_grid.at(rank, column);
            if (!cell)
                continue;
            const QRect box(columns[column].left(), row.top(), columns[column].width(), row.height());
            painter.fillRect(box, shades[std::lround(kShades * std::sqrt(shareOf(cell->wait, m_grid.longest)))]);
            if (hasDots && cell->wait == 0)
                drawLastDot(painter, QRectF(box).center());
        }
    }
}

void WaitMap::paintRanks(QPainter& painter) const
{
    const int line = fontMetrics().height();
    const int right = area().left() - kGap;
    // Where there is no room for all, stragglers are named first.
    std::vector<std::uint32_t> order;
    std::ranges::transform(m_job->skew.stragglers, std::back_inserter(order), &Straggler::rank);
    for (std::uint32_t rank = 0; rank < m_grid.ranks; ++rank)
        order.push_back(rank);
    QRegion taken;
    for (const std::uint32_t rank : order) {
        const QRect label(0, rectOf(rank, 0).center().y() - line / 2, right, line);
        if (taken.intersects(label))
            continue;
        taken += label.adjusted(0, 2, 0, -2);
        const bool isStraggler = std::ranges::count(m_job->skew.stragglers, rank, &Straggler::rank) > 0;
        QFont face = font();
        face.setBold(isStraggler);
        painter.setFont(face);
        painter.setPen(colorOf(isStraggler ? Ink::Text : Ink::Dim));
        painter.drawText(label, Qt::AlignRight | Qt::AlignVCenter, qs(m_job->capture->ranks[rank].label()));
    }
}

/// By their kinds where there is room for that, and else by their numbers.
void WaitMap::paintColumns(QPainter& painter) const
{
    const QRect all = area();
    const auto write = [&](std::size_t column, const QString& text) {
        QRect label(0, all.bottom() + kTight, fontMetrics().horizontalAdvance(text) + 1, fontMetrics().height());
        label.moveLeft(std::min(rectOf(0, column).center().x() + 1 - label.width() / 2, width() - label.width()));
        painter.drawText(label, Qt::AlignCenter, text);
    };
    QStringList kinds;
    for (std::size_t column = 0; column < m_grid.columns && m_grid.columns == m_grid.collectives; ++column) {
        const std::optional<CollectiveKind> kind = callIn(column).kind;
        kinds << (kind ? kKindInitials[toIndex(*kind)] : "?");
    }
    const int room = rectOf(0, 0).width();
    const auto fits = [&](const QString& kind) { return fontMetrics().horizontalAdvance(kind) < room; };
    if (!kinds.empty() && std::ranges::all_of(kinds, fits)) {
        for (std::size_t column = 0; column < m_grid.columns; ++column)
            write(column, kinds[static_cast<qsizetype>(column)]);
        return;
    }
    const int labels = all.width() / fontMetrics().horizontalAdvance("#00,000 ");
    for (const auto& [number, text] :
         AxisTicks::within(1, static_cast<double>(m_grid.collectives), 1, {}, labels).labels)
        write((std::llround(number) - 1) * m_grid.columns / m_grid.collectives, '#' + text);
}

void WaitMap::paintSteps(QPainter& painter) const
{
    const int line = fontMetrics().height();
    int free = 0;
    std::optional<std::int64_t> named;
    for (std::size_t column = 0; column < m_grid.columns; ++column) {
        const std::optional<std::int64_t> step = callIn(column).step;
        if (step <= named)
            continue;
        named = step;
        const QString text = tr("step %1").arg(*step);
        const QRect label(rectOf(0, column).left() + kTight, 0, fontMetrics().horizontalAdvance(text) + 1, line);
        if (label.left() < free || label.right() > width())
            continue;
        painter.fillRect(label.left() - kTight, 2, 1, line + 2, colorOf(Ink::Dim));
        painter.drawText(label, Qt::AlignVCenter, text);
        free = label.right() + kMargin;
    }
}

void WaitMap::paintScale(QPainter& painter) const
{
    const int line = fontMetrics().height() + kTight;
    int x = area().left();
    const auto write = [&](const QString& text, int after) {
        painter.drawText(QRect(x, height() - line, width(), line), Qt::AlignVCenter, text);
        x += fontMetrics().horizontalAdvance(text) + after;
    };
    write(tr("Wait: 0"), kTight);
    constexpr int kLength = 2 * kWide;
    for (int i = 0; i < kLength; ++i, ++x)
        painter.fillRect(x, height() - (line + kGap) / 2, 1, kGap, colorOfWait(static_cast<double>(i) / (kLength - 1)));
    x += kTight;
    write(qs(formatTime(m_grid.longest)), kMargin + kTight);
    if (!marksTheLast())
        return;
    drawLastDot(painter, {x + kLastDot / 2.0, height() - line / 2.0});
    x += kLastDot + kTight;
    write(tr("arrives last"), 0);
}

bool WaitMap::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    if (const std::optional<Spot> spot = spotAt(help->pos()))
        QToolTip::showText(help->globalPos(), plainTip(describe(*spot)), this, rectOf(spot->rank, spot->column));
    return true;
}

void WaitMap::choose(Spot spot)
{
    m_cursor = spot;
    if (const std::optional<WaitGrid::Cell> cell = m_grid.at(spot.rank, spot.column))
        emit callChosen(cell->call);
}

void WaitMap::mouseReleaseEvent(QMouseEvent* event)
{
    if (const std::optional<Spot> spot = spotAt(event->pos()); spot && event->button() == Qt::LeftButton)
        choose(*spot);
}

void WaitMap::keyPressEvent(QKeyEvent* event)
{
    if (m_grid.columns == 0)
        return QWidget::keyPressEvent(event);
    switch (event->key()) {
    case Qt::Key_Left: m_cursor.column -= m_cursor.column > 0 ? 1 : 0; break;
    case Qt::Key_Right: m_cursor.column = std::min(m_cursor.column + 1, m_grid.columns - 1); break;
    case Qt::Key_Up: m_cursor.rank -= m_cursor.rank > 0 ? 1 : 0; break;
    case Qt::Key_Down: m_cursor.rank = std::min(m_cursor.rank + 1, m_grid.ranks - 1); break;
    case Qt::Key_Return:
    case Qt::Key_Enter: return choose(m_cursor);
    default: return QWidget::keyPressEvent(event);
    }
    setAccessibleDescription(qs(describe(m_cursor)));
    QToolTip::showText(mapToGlobal(rectOf(m_cursor.rank, m_cursor.column).bottomRight()), plainTip(describe(m_cursor)),
                       this);
    update();
}

} // namespace ringfire::ui
