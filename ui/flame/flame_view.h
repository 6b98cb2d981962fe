#pragma once

#include "ui/flame_parts/flame_canvas.h"
#include "ui/session/longest_slice.h"
#include "ui/session/view.h"

class QLabel;
class QMenu;

namespace ringfire::ui {

class FlameBar;
class Legend;

/// The flame graph's page: its bar, the legend, the graph and the top frames.
class FlameView : public View {
    Q_OBJECT
public:
    FlameView(Session& session, LongestSlice& longest);

    [[nodiscard]] FlameCanvas& canvas() const { return *m_canvas; }
    /// Adds the graph's actions to a menu. Their single keys act only while the canvas has the focus.
    void addActionsTo(QMenu& menu);
    /// Writes PNG, SVG, folded stacks or speedscope's JSON, by the ending of `path`, in the background.
    void exportTo(const QString& path);

    [[nodiscard]] QList<QAction*> shareActions() const override { return m_shareActions; }
    [[nodiscard]] QList<Gesture> gestures() const override { return BoxCanvas::gestures(); }
    [[nodiscard]] bool searches() const override { return true; }
    [[nodiscard]] QString hits() const override;
    void stepThroughHits(int direction) override;

signals:
    /// Lets others add to the menu of a frame before it opens, in the graph or among the top frames.
    void frameMenuOpening(QMenu* menu, ringfire::FrameId frame);

private:
    QWidget* buildGraph();
    void buildShareActions();
    void refresh();
    void showFrameMenu(const QPoint& position);
    QImage picture();

    Session& m_session;
    LongestSlice& m_longest;
    FlameBar* m_bar;
    FlameCanvas* m_canvas;
    Legend* m_legend;
    QLabel* m_sum;
    QLabel* m_advice;
    QList<QAction*> m_frameActions;
    QList<QAction*> m_shareActions;
};

} // namespace ringfire::ui
