#pragma once

#include <QAbstractScrollArea>
#include <QSet>
#include <QTimer>

#include <optional>

namespace ringfire::ui {

/// A picture that is magnified and panned from side to side, and scrolls up and down: the keys, the wheel and the
/// drags that all such views share.
class ZoomCanvas : public QAbstractScrollArea {
    Q_OBJECT
public:
    ZoomCanvas();

    /// Magnifies about the pointer if it is over the picture, and else about the middle.
    void zoomBy(double factor);
    /// Pans by a share of the width in view.
    void panBy(double share);
    /// With smooth motion off, a held key moves the view in steps.
    void setSmooth(bool smooth) { m_smooth = smooth; }

    // The range in view, as shares of the whole.
    [[nodiscard]] double from() const { return m_from; }
    [[nodiscard]] double span() const { return m_span; }
    void setRange(double from, double span);

    struct Tip {
        QString text; ///< rich; empty for none
        QRectF area;
    };
    virtual Tip tipAt(const QPointF& position) = 0;

signals:
    void rangeChanged();

protected:
    /// Forgets the cached picture.
    virtual void invalidate() = 0;
    [[nodiscard]] virtual int contentHeight() const = 0;
    [[nodiscard]] virtual int lineHeight() const = 0;
    /// The width at the left that does not pan.
    [[nodiscard]] virtual int gutter() const { return 0; }
    [[nodiscard]] virtual double narrowestSpan() const { return 1e-13; }
    /// Whether a drag with these buttons and keys pans.
    [[nodiscard]] virtual bool pans(const QMouseEvent& event) const;

    [[nodiscard]] const std::optional<QPointF>& pointer() const { return m_pointer; }
    [[nodiscard]] int plotWidth() const { return std::max(viewport()->width() - gutter(), 1); }
    void updateScrollRange();
    /// Black and white, which shows on every fill.
    static void drawSelection(QPainter& painter, const QRectF& rect);

    bool viewportEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void moveForKey(int key, double amount);

    double m_from = 0;
    double m_span = 1;
    std::optional<QPointF> m_pointer;
    QSet<int> m_heldKeys;
    QTimer m_motion;
    bool m_smooth = true;
};

} // namespace ringfire::ui
