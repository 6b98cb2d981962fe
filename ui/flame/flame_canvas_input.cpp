// What the mouse and the keys do on a FlameCanvas.
#include "ui/flame/flame_canvas.h"

#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>

namespace ringfire::ui {

bool FlameCanvas::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        if (const auto tile = tileAt(help->pos()))
            QToolTip::showText(help->globalPos(), tileTip(*m_session.scene(), m_session.look(), *tile), viewport(),
                               FlamePainter::rectOf(*tile, canvas()).toAlignedRect());
        else
            QToolTip::hideText();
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

void FlameCanvas::mousePressEvent(QMouseEvent* event)
{
    m_pointer = event->position();
    if (event->button() == Qt::BackButton) {
        m_session.goBack();
    } else if (event->button() == Qt::ForwardButton) {
        m_session.goForward();
    } else if (event->button() != Qt::MiddleButton && !event->modifiers().testFlag(Qt::ShiftModifier)) {
        const auto tile = tileAt(event->position());
        // A run of small frames is no one frame, and selecting its first would move the view mid-click.
        const bool isOneFrame = tile && tile->merged == 1 && tile->right - tile->left >= kNarrowestTile;
        m_session.select(isOneFrame ? std::optional(tile->box) : std::nullopt);
    }
}

void FlameCanvas::mouseMoveEvent(QMouseEvent* event)
{
    const bool dragging = event->buttons() == Qt::MiddleButton
        || (event->buttons() == Qt::LeftButton && event->modifiers().testFlag(Qt::ShiftModifier));
    if (dragging && m_pointer) {
        const QPointF moved = event->position() - *m_pointer;
        panBy(-moved.x() / viewport()->width());
        verticalScrollBar()->setValue(verticalScrollBar()->value() - static_cast<int>(moved.y()));
    }
    m_pointer = event->position();
    viewport()->update();
}

void FlameCanvas::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return mousePressEvent(event);
    const auto tile = tileAt(event->position());
    if (!tile)
        return;
    if (tile->merged == 1)
        return m_session.zoomTo(tile->box);
    const double share = m_span / viewport()->width();
    setRange(m_from + tile->left * share, (tile->right - tile->left) * share);
}

void FlameCanvas::contextMenuEvent(QContextMenuEvent* event)
{
    if (m_session.selected())
        emit menuRequested(event->globalPos());
}

void FlameCanvas::wheelEvent(QWheelEvent* event)
{
    constexpr double kNotch = 120;
    m_pointer = event->position();
    const QPoint delta = event->angleDelta();
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomBy(std::pow(1.3, delta.y() / kNotch));
    else if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(delta.x()) > std::abs(delta.y()))
        panBy(-0.1 * (delta.x() + delta.y()) / kNotch);
    else
        QAbstractScrollArea::wheelEvent(event);
}

void FlameCanvas::moveForKey(int key, double amount)
{
    if (key == Qt::Key_W || key == Qt::Key_S)
        zoomBy(std::pow(1.4, key == Qt::Key_W ? amount : -amount));
    else
        panBy(0.15 * (key == Qt::Key_D ? amount : -amount));
}

void FlameCanvas::moveSelection(int key)
{
    if (!m_session.selected())
        return m_session.select(m_session.zoomed());
    const CallTree& tree = m_session.scene()->flame->tree();
    const NodeId box = *m_session.selected();
    if (key == Qt::Key_Up)
        return m_session.select(tree.parent(box));
    const std::vector<NodeId> row = tree.children(key == Qt::Key_Down ? box : tree.parent(box));
    const std::ptrdiff_t next =
        key == Qt::Key_Down ? 0 : std::ranges::find(row, box) - row.begin() + (key == Qt::Key_Left ? -1 : 1);
    if (next >= 0 && next < std::ssize(row) && (box != kRootNode || key == Qt::Key_Down))
        m_session.select(row[static_cast<std::size_t>(next)]);
}

void FlameCanvas::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    if (!m_session.scene() || (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)))
        return event->ignore();
    if (key == Qt::Key_W || key == Qt::Key_S || key == Qt::Key_A || key == Qt::Key_D) {
        if (!m_smooth || !event->isAutoRepeat())
            moveForKey(key, m_smooth ? 0.3 : 1);
        if (m_smooth) {
            m_heldKeys << key;
            if (!m_motion.isActive())
                m_motion.start();
        }
    } else if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_Left || key == Qt::Key_Right) {
        moveSelection(key);
    } else if (key == Qt::Key_Escape) {
        if (m_session.selected())
            m_session.select({});
        else if (!m_session.look().litRule.empty())
            m_session.changeLook([](Look& look) { look.litRule.clear(); });
        else
            m_session.zoomTo(kRootNode);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void FlameCanvas::keyReleaseEvent(QKeyEvent* event)
{
    if (!event->isAutoRepeat() && m_heldKeys.remove(event->key()) && m_heldKeys.empty())
        m_motion.stop();
}

void FlameCanvas::focusOutEvent(QFocusEvent* event)
{
    m_heldKeys.clear();
    m_motion.stop();
    QAbstractScrollArea::focusOutEvent(event);
}

} // namespace ringfire::ui
