#pragma once

#include "ui/common/zoom_canvas.h"
#include "ui/flame_parts/box_painter.h"
#include "ui/session/session.h"
#include "ui/session/view.h"

namespace ringfire::ui {

/// A graph of boxes that pans, zooms, folds and selects. A subclass supplies the colours and the tooltips, and keeps
/// the zoom and the selection in its part of the ViewState.
class BoxCanvas : public ZoomCanvas {
    Q_OBJECT
public:
    [[nodiscard]] const BoxGraph& graph() const { return m_graph; }
    [[nodiscard]] BoxId zoomed() const { return m_zoomed; }
    [[nodiscard]] std::optional<BoxId> selected() const { return m_selected; }
    virtual void zoomTo(BoxId box) = 0;
    virtual void select(std::optional<BoxId> box) = 0;

    /// Selects the hit after the selected one, or with -1 the one before.
    void stepThrough(const std::vector<BoxId>& hits, int direction);
    /// "12 hits", or "3 of 12" while one is selected.
    [[nodiscard]] QString placeAmong(const std::vector<BoxId>& hits) const;
    static QList<View::Gesture> gestures();

    /// Every row of what is in view from side to side.
    QImage picture();
    /// Where a box is in the viewport; empty if it is not drawn. A folded chain counts as its first box.
    QRectF rectOf(BoxId box);
    Tip tipAt(const QPointF& position) override;

signals:
    /// Also when the graph is another.
    void zoomShown();
    void selectionShown();
    void menuRequested(const QPoint& globalPosition);

protected:
    explicit BoxCanvas(Session& session);
    [[nodiscard]] Session& session() const { return m_session; }
    [[nodiscard]] WrittenStack pathOf(BoxId box) const;

    /// New colours for the same boxes leave the view where the user put it.
    void showGraph(BoxGraph graph, BoxId zoomed, std::optional<BoxId> selected);
    void showZoom(BoxId box);
    /// Brings it into view, and opens the chains that hide it.
    void showSelection(std::optional<BoxId> box);

    /// Asked for once for each picture.
    [[nodiscard]] virtual BoxPainter::Colouring colouring() const = 0;
    /// What follows the frame's name in a tooltip, as rich text.
    [[nodiscard]] virtual QString tipOf(const Tile& tile) const = 0;
    /// For screen readers.
    [[nodiscard]] virtual QString figuresOf(BoxId box) const = 0;
    [[nodiscard]] virtual QString rootName() const = 0;
    [[nodiscard]] virtual QString whenEmpty() const = 0;
    /// What Esc does when nothing is selected.
    virtual void leave() { zoomTo(kRootBox); }

    void invalidate() override;
    [[nodiscard]] int contentHeight() const override;
    [[nodiscard]] int lineHeight() const override { return BoxPainter::rowHeight(font()); }
    [[nodiscard]] bool pans(const QMouseEvent& event) const override;

    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Those of the ViewState, with the chains over the selection open too.
    [[nodiscard]] Folds foldsInForce() const;
    void followFolds();
    void setFolded(Chain chain, bool folded);
    /// Selects, and leaves open what the last selection opened, so that no row moves under the user.
    void pick(std::optional<BoxId> box);
    void moveSelection(int key);
    void foldAroundSelection();
    void reveal();
    void refresh();

    [[nodiscard]] BoxPainter::Canvas canvas() const;
    [[nodiscard]] Viewport view() const;
    [[nodiscard]] QString headingOf(const Tile& tile) const;
    std::optional<Tile> tileAt(const QPointF& position);
    /// Whether a click there folds or opens a chain.
    [[nodiscard]] bool togglesChain(const Tile& tile, const QPointF& position) const;

    Session& m_session;
    BoxGraph m_graph;
    BoxId m_zoomed = kRootBox;
    std::optional<BoxId> m_selected;
    Folds m_folds;
    /// A first click may move the boxes, by opening the inspector or a chain. The second still means the same one.
    std::optional<Tile> m_pressed;
    bool m_isPicking = false;

    BoxPainter m_painter;
    std::vector<Tile> m_tiles;
    QImage m_picture; ///< null when it is out of date
    mutable std::map<BoxId, std::size_t> m_endRows; ///< under some boxes, with these folds
};

} // namespace ringfire::ui
