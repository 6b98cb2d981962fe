#pragma once

#include "core/analysis/diff.h"
#include "ui/flame/flame_painter.h"

#include <QAbstractScrollArea>

namespace ringfire::ui {

/// The differential flame graph: it pans, zooms and explains its boxes.
class DiffCanvas : public QAbstractScrollArea {
    Q_OBJECT
public:
    explicit DiffCanvas(QWidget* parent = nullptr);

    /// The zoom stays on the same stack while the captures are the same.
    void setDiff(std::shared_ptr<const Diff> diff);
    void setTheme(Theme theme);
    void zoomTo(NodeId box);

    /// Where a box is in the viewport; empty if it is not drawn.
    QRectF rectOf(NodeId box);
    /// The rich text of the tooltip at a point; empty if no box is there.
    QString tipAt(const QPointF& position);

signals:
    /// Whether less than the whole graph is in view.
    void zoomChanged(bool zoomed);

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void setRange(double from, double span);
    void zoomBy(double factor);
    void walk(int key);
    void invalidate();
    void refresh();
    QString labelOf(const Tile& tile, int room);
    std::optional<Tile> tileAt(const QPointF& position);
    [[nodiscard]] FlamePainter::Canvas canvas() const;

    std::shared_ptr<const Diff> m_diff;
    Theme m_theme = Theme::Light;
    NodeId m_zoomed = kRootNode;
    // The range in view, as shares of the whole graph.
    double m_from = 0;
    double m_span = 1;
    int m_rows = 0;

    std::vector<Tile> m_tiles;
    QImage m_picture; ///< null when it is out of date
    std::map<FrameId, QString> m_names;
    std::optional<QPointF> m_pointer;
};

} // namespace ringfire::ui
