// The critical path, lit over the picture of a TimelineCanvas.
#include "ui/timeline/timeline_canvas.h"
#include "ui/timeline/timeline_path.h"

#include <QPainter>

namespace ringfire::ui {

std::map<TrackKey, QRectF> TimelineCanvas::bandsInView() const
{
    std::map<TrackKey, QRectF> bands;
    for (const TimelinePainter::DrawnLine& drawn : m_painter.drawn()) {
        const double top = std::max<double>(drawn.y, drawn.line.pinned ? 0 : geometryOfView().scrollTop());
        const QRectF line(QPointF(0, top), QPointF(1, drawn.y + lineHeight() - 1));
        // The line of an open rank is only its name.
        if (line.height() > 0 && (drawn.line.key.track || !drawn.line.open))
            bands[drawn.line.key] |= line;
    }
    return bands;
}

void TimelineCanvas::drawPath(QPainter& painter) const
{
    const std::shared_ptr<const PathRoute>& route = m_path.route();
    if (!route)
        return;
    const TimelineGeometry geometry = geometryOfView();
    QColor veil = colorOf(Ink::Page);
    veil.setAlphaF(0.7F);
    painter.fillRect(viewport()->rect(), veil);

    const std::map<TrackKey, QRectF> bands = bandsInView();
    const QColor ink = colorOf(Ink::Bad);
    std::optional<QPointF> previousEnd;
    QRectF previous;
    for (const RouteLeg& leg : route->legsAround(timesInView())) {
        auto band = bands.find({leg.rank, leg.track});
        if (band == bands.end())
            band = bands.find({leg.rank});
        if (band == bands.end()) {
            // The hop is drawn towards where the track has been scrolled to.
            const auto spot = m_layout.spotOf(TrackKey{leg.rank, leg.track});
            const auto seen = spot ? spot : m_layout.spotOf(TrackKey{leg.rank});
            const double y = seen ? std::clamp<double>(geometry.yOf(*seen), 0, viewport()->height()) : -1;
            if (seen && previousEnd && y != previousEnd->y()) {
                painter.setPen(QPen(ink, 1, leg.inferred ? Qt::DashLine : Qt::SolidLine));
                painter.drawLine(*previousEnd, QPointF(geometry.clampedXOf(leg.range.start), y));
            }
            previousEnd = seen ? std::optional(QPointF(geometry.clampedXOf(leg.range.end), y)) : std::nullopt;
            continue;
        }
        const double left = geometry.clampedXOf(leg.range.start);
        const double width = std::max(geometry.clampedXOf(leg.range.end) - left, 1.0);
        const QRectF lit(left, band->second.top(), width, band->second.height());
        if (previousEnd && lit != previous && previousEnd->y() != lit.bottom()) {
            painter.setPen(QPen(ink, 1, leg.inferred ? Qt::DashLine : Qt::SolidLine));
            painter.drawLine(*previousEnd, lit.bottomLeft());
        }
        previousEnd = lit.bottomRight();
        if (std::exchange(previous, lit) == lit)
            continue;
        painter.drawImage(lit, m_painter.picture(),
                          QRectF(lit.topLeft() * geometry.ratio, lit.size() * geometry.ratio));
        painter.fillRect(QRectF(lit.left(), lit.bottom() - 2, lit.width(), 3), ink);
    }
}

} // namespace ringfire::ui
