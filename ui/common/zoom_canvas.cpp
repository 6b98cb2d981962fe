#include "ui/common/zoom_canvas.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace ringfire::ui {

ZoomCanvas::ZoomCanvas()
{
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    m_motion.setInterval(16);
    connect(&m_motion, &QTimer::timeout, this, [this] {
        for (const int key : std::as_const(m_heldKeys))
            moveForKey(key, 0.15);
    });
}

void ZoomCanvas::setRange(double from, double span)
{
    m_span = std::clamp(span, narrowestSpan(), 1.0);
    m_from = std::clamp(from, 0.0, 1 - m_span);
    updateScrollRange();
    invalidate();
    emit rangeChanged();
}

void ZoomCanvas::zoomBy(double factor)
{
    const double anchor = m_pointer && m_pointer->x() >= gutter() ? (m_pointer->x() - gutter()) / plotWidth() : 0.5;
    const double span = std::clamp(m_span / factor, narrowestSpan(), 1.0);
    setRange(m_from + anchor * (m_span - span), span);
}

void ZoomCanvas::panBy(double share)
{
    setRange(m_from + share * m_span, m_span);
}

void ZoomCanvas::updateScrollRange()
{
    verticalScrollBar()->setRange(0, std::max(0, contentHeight() - viewport()->height()));
    verticalScrollBar()->setSingleStep(lineHeight());
    verticalScrollBar()->setPageStep(viewport()->height());
}

void ZoomCanvas::drawSelection(QPainter& painter, const QRectF& rect)
{
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(Qt::black, 2, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    painter.drawRect(rect);
    painter.setPen(Qt::white);
    painter.drawRect(rect.adjusted(1, 1, -2, -2));
}

bool ZoomCanvas::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const Tip tip = tipAt(help->pos());
        QToolTip::showText(help->globalPos(), tip.text, viewport(), tip.area.toAlignedRect());
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        if (const auto* gesture = static_cast<QNativeGestureEvent*>(event);
            gesture->gestureType() == Qt::ZoomNativeGesture) {
            zoomBy(std::exp(gesture->value()));
            return true;
        }
    }
    if (event->type() == QEvent::Leave) {
        m_pointer.reset();
        viewport()->update();
    }
    if (event->type() == QEvent::FontChange)
        invalidate();
    return QAbstractScrollArea::viewportEvent(event);
}

void ZoomCanvas::resizeEvent(QResizeEvent*)
{
    updateScrollRange();
    invalidate();
}

void ZoomCanvas::scrollContentsBy(int, int)
{
    invalidate();
}

bool ZoomCanvas::pans(const QMouseEvent& event) const
{
    return event.buttons() == Qt::MiddleButton
        || (event.buttons() == Qt::LeftButton && event.modifiers().testFlag(Qt::ShiftModifier));
}

void ZoomCanvas::mousePressEvent(QMouseEvent* event)
{
    m_pointer = event->position();
}

void ZoomCanvas::mouseMoveEvent(QMouseEvent* event)
{
    if (pans(*event) && m_pointer) {
        const QPointF moved = event->position() - *m_pointer;
        panBy(-moved.x() / plotWidth());
        verticalScrollBar()->setValue(verticalScrollBar()->value() - static_cast<int>(moved.y()));
    }
    m_pointer = event->position();
    viewport()->update();
}

void ZoomCanvas::wheelEvent(QWheelEvent* event)
{
    m_pointer = event->position();
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomBy(std::pow(1.3, notches.y()));
    else if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y()))
        panBy(-0.1 * (notches.x() + notches.y()));
    else
        QAbstractScrollArea::wheelEvent(event);
}

void ZoomCanvas::moveForKey(int key, double amount)
{
    if (key == Qt::Key_W || key == Qt::Key_S)
        zoomBy(std::pow(1.4, key == Qt::Key_W ? amount : -amount));
    else
        panBy(0.15 * (key == Qt::Key_D ? amount : -amount));
}

void ZoomCanvas::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    if (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier))
        return event->ignore();
    if (key != Qt::Key_W && key != Qt::Key_S && key != Qt::Key_A && key != Qt::Key_D)
        return QAbstractScrollArea::keyPressEvent(event);
    if (!m_smooth || !event->isAutoRepeat())
        moveForKey(key, m_smooth ? 0.3 : 1);
    if (m_smooth) {
        m_heldKeys << key;
        if (!m_motion.isActive())
            m_motion.start();
    }
}

void ZoomCanvas::keyReleaseEvent(QKeyEvent* event)
{
    if (!event->isAutoRepeat() && m_heldKeys.remove(event->key()) && m_heldKeys.empty())
        m_motion.stop();
}

void ZoomCanvas::focusOutEvent(QFocusEvent* event)
{
    m_heldKeys.clear();
    m_motion.stop();
    QAbstractScrollArea::focusOutEvent(event);
}

} // namespace ringfire::ui
