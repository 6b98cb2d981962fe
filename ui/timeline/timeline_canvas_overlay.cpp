// What a TimelineCanvas paints over its cached picture.
#include "core/base/time_range.h"
#include "ui/common/strings.h"
#include "ui/timeline/timeline_canvas.h"

#include <QPainter>
#include <QPainterPath>

namespace ringfire::ui {
namespace {

/// Ink on a halo of the canvas's colour, so that it shows over any slice.
void drawFlowArrow(QPainter& painter, const QPointF& from, const QPointF& to, const QColor& ink, const QColor& halo)
{
    constexpr double kBend = 24;
    constexpr double kHead = 6;
    const QPointF neck = to - QPointF(kHead, 0);
    QPainterPath path(from);
    path.cubicTo(from + QPointF(kBend, 0), neck - QPointF(kBend, 0), neck);
    painter.strokePath(path, QPen(halo, 3.5));
    painter.strokePath(path, QPen(ink, 1.5));
    painter.setPen(halo);
    painter.setBrush(ink);
    painter.drawPolygon(QPolygonF({to + QPointF(2, 0), neck + QPointF(-1, -4), neck + QPointF(-1, 4)}));
    painter.drawEllipse(from, 3, 3);
}

} // namespace

QRectF TimelineCanvas::visibleRectOf(SliceId slice) const
{
    const auto spot = m_layout.spotOf(slice);
    const int top = spot && spot->pinned ? 0 : geometryOfView().scrollTop();
    return rectOf(slice) & QRectF(gutter() - 3, top, viewport()->width() - gutter() + 6, viewport()->height());
}

void TimelineCanvas::drawOverlay(QPainter& painter)
{
    drawPinButton(painter);
    painter.setClipRect(viewport()->rect().adjusted(gutter(), 0, 0, 0));
    for (const TimeRange mark : m_marks)
        drawTimes(painter, mark, true);
    const bool dragging = m_press && m_press->dragged && pointer();
    if (const auto times = dragging ? draggedTimes(pointer()->x()) : m_store.selectedTimes())
        drawTimes(painter, *times, false);

    painter.setClipRect(viewport()->rect().adjusted(gutter(), lineHeight(), 0, 0));
    if (const auto hovered = pointer() && !dragging ? sliceAt(*pointer()) : std::nullopt) {
        painter.setPen(palette().color(QPalette::Text));
        painter.setBrush(Qt::NoBrush);
        if (const QRectF rect = visibleRectOf(*hovered); !rect.isEmpty())
            painter.drawRect(rect.adjusted(0, 0, -1, -1));
    }
    drawLinks(painter);
    if (const QRectF rect = m_store.selected() ? visibleRectOf(*m_store.selected()) : QRectF(); !rect.isEmpty())
        drawSelection(painter, rect);
}

void TimelineCanvas::drawPinButton(QPainter& painter)
{
    const TimelinePainter::DrawnLine* line = pointer() && pointer()->x() < gutter() ? lineAt(*pointer()) : nullptr;
    if (!line)
        return;
    const QRectF button = pinButtonOf(*line);
    const QPointF head = button.center() + QPointF(1.5, -1.5);
    const QColor ink = palette().color(QPalette::Text);
    painter.save();
    painter.fillRect(button, palette().color(button.contains(*pointer()) ? QPalette::Highlight : QPalette::Window));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(ink, 1.5));
    painter.drawLine(head + QPointF(-2.5, 2.5), head + QPointF(-6.5, 6.5));
    painter.setBrush(m_layout.isPinned(line->line.key) ? QBrush(ink) : QBrush());
    painter.drawEllipse(head, 3.2, 3.2);
    painter.restore();
}

void TimelineCanvas::drawTimes(QPainter& painter, TimeRange range, bool isMark) const
{
    const TimelineGeometry geometry = geometryOfView();
    const auto xOf = [&](Nanos time) {
        return std::round(std::clamp<double>(geometry.xOf(time), gutter() - 2, viewport()->width() + 2));
    };
    const QRectF area(QPointF(xOf(range.start), 0), QPointF(xOf(range.end), viewport()->height()));
    if (area.right() < gutter() || area.left() > viewport()->width())
        return;
    const QColor ink = palette().color(QPalette::Text);
    if (!isMark) {
        // What is left out fades, so that the colours within keep their meaning.
        QColor veil(canvasColor(m_session.look().theme));
        veil.setAlphaF(0.55F);
        painter.fillRect(QRectF(QPointF(gutter(), lineHeight()), area.bottomLeft()), veil);
        painter.fillRect(QRectF(QPointF(area.right(), lineHeight()), QPointF(viewport()->width(), area.bottom())),
                         veil);
    }
    painter.setPen(QPen(ink, 1, isMark ? Qt::DashLine : Qt::SolidLine));
    painter.drawLine(area.topLeft(), area.bottomLeft());
    painter.drawLine(area.topRight(), area.bottomRight());

    const QString text = qs(formatWeight(lengthOf(range), Unit::Time));
    const double width = std::max<double>(area.width(), fontMetrics().horizontalAdvance(text) + 8);
    const QRectF flag(std::min(area.left(), viewport()->width() + 2 - width), 0, width, lineHeight() - 1);
    painter.fillRect(flag, palette().color(isMark ? QPalette::Base : QPalette::Highlight));
    painter.setPen(ink);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(flag);
    painter.setPen(palette().color(isMark ? QPalette::Text : QPalette::HighlightedText));
    painter.drawText(flag, Qt::AlignCenter, text);
}

void TimelineCanvas::drawLinks(QPainter& painter) const
{
    const std::optional<SliceLinks>& links = m_store.links();
    if (!links)
        return;
    const QColor ink = palette().color(QPalette::Text);
    const QColor halo(canvasColor(m_session.look().theme));
    painter.setBrush(Qt::NoBrush);
    for (const SliceId& peer : links->peers) {
        if (const QRectF rect = visibleRectOf(peer); !rect.isEmpty()) {
            painter.setPen(QPen(halo, 2, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
            painter.drawRect(rect);
            painter.setPen(QPen(ink, 2, Qt::DotLine, Qt::FlatCap, Qt::MiterJoin));
            painter.drawRect(rect);
        }
    }
    // A step or a module launches so much that its arrows would hide all else.
    constexpr std::size_t kMostArrows = 16;
    if (links->flowCount > kMostArrows && m_store.timeline()->frameOf(links->slice).kind != FrameKind::Runtime)
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    for (const SliceFlow& flow : std::span(links->flows).first(std::min(links->flows.size(), kMostArrows))) {
        const QRectF launch = rectOf(flow.launch);
        const QRectF work = rectOf(flow.work);
        if (!launch.isEmpty() && !work.isEmpty())
            drawFlowArrow(painter, {launch.left(), launch.center().y()}, {work.left(), work.center().y()}, ink, halo);
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
}

} // namespace ringfire::ui
