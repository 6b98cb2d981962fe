#pragma once

#include "ui/flame/flame_painter.h"

#include <QAbstractScrollArea>
#include <QSet>
#include <QTimer>

namespace ringfire::ui {

/// The flame graph itself: it pans, zooms and selects.
class FlameCanvas : public QAbstractScrollArea {
    Q_OBJECT
public:
    explicit FlameCanvas(Session& session, QWidget* parent = nullptr);

    /// Magnifies about the pointer if it is over the graph, and else about the middle.
    void zoomBy(double factor);
    /// Pans by a share of the width in view.
    void panBy(double share);
    /// Brings the selection into view.
    void reveal();
    /// With smooth motion off, a held key moves the view in steps.
    void setSmooth(bool smooth) { m_smooth = smooth; }

    /// Every row of what is in view from side to side.
    QImage picture();
    /// Where a box is in the viewport; empty if it is not drawn.
    QRectF rectOf(NodeId box);

signals:
    void menuRequested(const QPoint& globalPosition);

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void onSceneChanged();
    void fitZoomed();
    void setRange(double from, double span);
    void invalidate();
    void refresh();
    void updateScrollRange();
    void moveForKey(int key, double amount);
    void moveSelection(int key);
    [[nodiscard]] FlamePainter::Canvas canvas() const;
    [[nodiscard]] Viewport view() const;
    std::optional<Tile> tileAt(const QPointF& position);

    Session& m_session;
    std::weak_ptr<const Flame> m_flame;
    std::weak_ptr<const Capture> m_capture;
    std::vector<FrameId> m_fittedPath;
    // The range in view, as shares of the whole graph.
    double m_from = 0;
    double m_span = 1;

    FlamePainter m_painter;
    std::vector<Tile> m_tiles;
    QImage m_picture; ///< null when it is out of date
    std::optional<QPointF> m_pointer;
    QSet<int> m_heldKeys;
    QTimer m_motion;
    bool m_smooth = true;
};

} // namespace ringfire::ui
