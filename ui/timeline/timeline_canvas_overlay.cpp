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

QList<QRectF> TimelineCanvas::visibleRectsOf(SliceId slice) const
{
    const Timeline& timeline = *m_store.timeline();
    const TimelineGeometry geometry = geometryOfView();
    QList<QRectF> rects;
    const auto add = [&](const QRectF& rect, bool pinned) {
        const QRectF room(gutter() - 3, pinned ? 0 : geometry.scrollTop(), viewport()->width() - gutter() + 6,
                          viewport()->height());
        if (rect.intersects(room))
            rects << (rect & room);
    };
    if (const auto spot = m_layout.spotOf(slice))
        add(rectOf(slice), spot->pinned);
    for (const TimelinePainter::DrawnLine& drawn : m_painter.drawn()) {
        const TrackKey key = drawn.line.key;
        if (slice.place.onGpu || key.rank != slice.rank || !key.track)
            continue;
        const auto& annotations = timeline.tracksOf(key.rank).tracks[*key.track].annotations;
        if (!annotations)
            continue;
        const auto cell = std::ranges::find_if(drawn.cells, [&](const SliceCell& each) {
            return !each.isEmpty() && annotations->sources[each.row] == slice.place;
        });
        if (cell == drawn.cells.end())
            continue;
        const TimeRange range =
            timeline.onAxis(key.rank, {annotations->slices.starts[cell->row], annotations->slices.ends[cell->row]});
        const double left = geometry.clampedXOf(range.start);
        add(QRectF(left, drawn.y, std::max(geometry.clampedXOf(range.end) - left, 3.0), lineHeight() - 1),
            drawn.line.pinned);
    }
    return rects;
}

void TimelineCanvas::drawOverlay(QPainter& painter)
{
    painter.setFont(font());
    drawPinButton(painter);
    painter.setClipRect(viewport()->rect().adjusted(gutter(), geometryOfView().tracksTop(), 0, 0));
    drawPath(painter);
    painter.setClipRect(viewport()->rect().adjusted(gutter(), 0, 0, 0));
    for (const TimeRange mark : m_marks)
        drawTimes(painter, mark, true);
    const bool dragging = m_press && m_press->dragged && pointer();
    if (const auto times = dragging ? draggedTimes(pointer()->x()) : m_store.selectedTimes())
        drawTimes(painter, *times, false);
    if (m_store.stall())
        drawStall(painter, *m_store.stall());
    drawNotes(painter);

    painter.setClipRect(viewport()->rect().adjusted(gutter(), geometryOfView().tracksTop(), 0, 0));
    const std::optional<QPointF> hovering = dragging ? std::nullopt : pointer();
    if (const auto hovered = hovering ? sliceAt(*hovering) : std::nullopt) {
        painter.setPen(colorOf(Ink::Text));
        painter.setBrush(Qt::NoBrush);
        for (const QRectF& rect : visibleRectsOf(*hovered))
            painter.drawRect(rect.adjusted(0, 0, -1, -1));
    }
    drawLinks(painter);
    for (const QRectF& rect : m_store.selected() ? visibleRectsOf(*m_store.selected()) : QList<QRectF>())
        drawSelection(painter, rect);
    if (const auto reading = hovering ? readingAt(*hovering) : std::nullopt)
        drawReading(painter, *reading);
}

void TimelineCanvas::drawPinButton(QPainter& painter)
{
    const TimelinePainter::DrawnLine* line = pointer() && pointer()->x() < gutter() ? lineAt(*pointer()) : nullptr;
    if (!line)
        return;
    const QRectF button = pinButtonOf(*line);
    const QPointF head = button.center() + QPointF(1.5, -1.5);
    const QColor ink = colorOf(Ink::Text);
    painter.save();
    painter.fillRect(button, colorOf(button.contains(*pointer()) ? Ink::AccentFill : Ink::Hover));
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
    const QRectF area(QPointF(geometry.clampedXOf(range.start), 0),
                      QPointF(geometry.clampedXOf(range.end), viewport()->height()));
    if (!isMark) {
        // What is left out fades, so that the colours within keep their meaning.
        QColor veil = colorOf(Ink::Page);
        veil.setAlphaF(0.6F);
        painter.fillRect(QRectF(QPointF(0, lineHeight()), area.bottomLeft()), veil);
        painter.fillRect(QRectF(QPointF(area.right(), lineHeight()), QPointF(viewport()->width() + 2, area.bottom())),
                         veil);
    }
    if (area.right() < gutter() || area.left() > viewport()->width())
        return;
    const Ink ink = isMark ? Ink::Text : Ink::Accent;
    painter.setPen(QPen(colorOf(ink), 1, isMark ? Qt::DashLine : Qt::SolidLine));
    painter.drawLine(area.topLeft(), area.bottomLeft());
    painter.drawLine(area.topRight(), area.bottomRight());
    drawFlag(painter, area, qs(formatWeight(lengthOf(range), Unit::Time)), isMark ? Ink::Page : Ink::AccentFill, ink);
}

void TimelineCanvas::drawFlag(QPainter& painter, const QRectF& area, const QString& text, Ink fill, Ink ink) const
{
    const double width = std::max<double>(area.width(), fontMetrics().horizontalAdvance(text) + 2 * kGap);
    const QRectF flag(std::min(area.left(), viewport()->width() + 2 - width), 0, width, lineHeight() - 1);
    painter.setPen(colorOf(ink));
    painter.setBrush(colorOf(fill));
    painter.drawRect(flag);
    painter.drawText(flag, Qt::AlignCenter, text);
}

void TimelineCanvas::drawStall(QPainter& painter, const GpuStall& stall) const
{
    const TimelineGeometry geometry = geometryOfView();
    const QRectF area(QPointF(geometry.clampedXOf(stall.range.start), 0),
                      QPointF(geometry.clampedXOf(stall.range.end), viewport()->height()));
    if (area.right() < gutter() || area.left() > viewport()->width())
        return;
    painter.setPen(colorOf(Ink::Bad));
    painter.drawLine(area.topLeft(), area.bottomLeft());
    painter.drawLine(area.topRight(), area.bottomRight());
    drawFlag(painter, area, qs(describeStall(stall)), Ink::Page, Ink::Bad);
}

void TimelineCanvas::drawNotes(QPainter& painter) const
{
    const TimelineGeometry geometry = geometryOfView();
    for (const Note& note : m_notes) {
        const QRectF rect = rectOf(note);
        if (rect.isEmpty())
            continue;
        const double right = geometry.clampedXOf(note.times.end);
        painter.fillRect(rect, colorOf(Ink::Marker));
        painter.fillRect(QRectF(rect.left(), rect.bottom() - 1, std::max(right - rect.left(), 2.0), 2),
                         colorOf(Ink::Warning));
        painter.setPen(QPen(colorOf(Ink::Warning), 1, Qt::DotLine));
        for (const double x : {rect.left(), right})
            painter.drawLine(QPointF(x, rect.bottom()), QPointF(x, viewport()->height()));
        const QRectF room = rect.adjusted(kGap - 1, 0, -kTight, 0);
        painter.setPen(colorOf(Ink::Text));
        painter.drawText(
            room, Qt::AlignVCenter,
            fontMetrics().elidedText(qs(printable(note.text)), Qt::ElideRight, static_cast<int>(room.width())));
    }
}

void TimelineCanvas::drawReading(QPainter& painter, const Reading& reading) const
{
    QRectF label(0, 0, fontMetrics().horizontalAdvance(reading.text) + kMargin, lineHeight() - 2);
    label.moveCenter(reading.point + QPointF(label.width() / 2 + kGap, 0));
    if (label.right() > viewport()->width())
        label.moveRight(reading.point.x() - kGap);
    label.moveTop(std::max<double>(label.top(), geometryOfView().tracksTop()));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colorOf(Ink::Border));
    painter.setBrush(colorOf(Ink::Page));
    painter.drawRoundedRect(label, kTight, kTight);
    painter.setPen(colorOf(Ink::Text));
    painter.drawText(label, Qt::AlignCenter, reading.text);
    painter.setPen(colorOf(Ink::Page));
    painter.setBrush(colorOf(Ink::Accent));
    painter.drawEllipse(reading.point, 3.5, 3.5);
}

void TimelineCanvas::drawLinks(QPainter& painter) const
{
    const std::optional<SliceLinks>& links = m_store.links();
    if (!links)
        return;
    const QColor ink = colorOf(Ink::Text);
    const QColor halo = colorOf(Ink::Page);
    painter.setBrush(Qt::NoBrush);
    for (const SliceId& peer : links->peers) {
        if (m_store.onlyRank().value_or(peer.rank) != peer.rank)
            continue;
        for (const QRectF& rect : visibleRectsOf(peer)) {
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
