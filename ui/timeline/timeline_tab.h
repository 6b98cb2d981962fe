#pragma once

#include "ui/session/view.h"
#include "ui/timeline/timeline_canvas.h"

class QLabel;
class QMenu;
class QStackedWidget;
class QToolButton;

namespace ringfire::ui {

class NoteEditor;
class Placeholder;
class Segmented;
class StepStrip;
class TimelinePath;

/// The timeline's page: its bar, minimap, steps, tracks and legend.
class TimelineTab : public View {
    Q_OBJECT
public:
    TimelineTab(Session& session, AnalysisStore& jobs);

    [[nodiscard]] TimelineStore& store() const { return *m_store; }
    [[nodiscard]] TimelineCanvas& canvas() const { return *m_canvas; }
    /// Adds the timeline's actions to a menu. Their single keys act only while the canvas has the focus.
    void addActionsTo(QMenu& menu);
    /// Writes a PNG of what is in view, under a line that says what that is.
    void exportTo(const QString& path);

    [[nodiscard]] QList<QAction*> shareActions() const override { return {m_exportAction}; }
    [[nodiscard]] QList<Gesture> gestures() const override;
    [[nodiscard]] bool searches() const override { return true; }
    [[nodiscard]] QString hits() const override;
    void stepThroughHits(int direction) override;

signals:
    /// Lets others add to the menu of the selected slice before it opens.
    void sliceMenuOpening(QMenu* menu, ringfire::NodeId node);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* buildBar();
    QWidget* buildStepper(const char* name, const QString& title, const QString& key, StallKind kind);
    QWidget* buildPathControls();
    QWidget* buildPicture();
    void followRequest();
    void showTimeline();
    void showChoices();
    void showPathState();
    void explainAbsence();
    void showSliceMenu(const QPoint& position);

    // In timeline_tab_actions.cpp.
    void moveSelection(SliceStep step);
    void followFlow(bool toWork);
    void stepThroughStalls(StallKind kind, int direction);
    void followPath(int direction);
    void setCompact(bool compact);
    void addNote();
    void back();
    /// Those of the gap in hand, or of the selected slice, or else the selected times.
    [[nodiscard]] std::optional<TimeRange> chosenTimes() const;

    // In timeline_tab_export.cpp.
    [[nodiscard]] QImage pictureWithTitle() const;

    Session& m_session;
    TimelineStore* m_store;
    TimelinePath* m_path;
    TimelineCanvas* m_canvas;
    NoteEditor* m_notes;
    StepStrip* m_steps;
    Segmented* m_density;
    QLabel* m_clocks;
    Placeholder* m_nothing;
    QStackedWidget* m_pages;
    QWidget* m_page;
    QWidget* m_picture = nullptr;
    QWidget* m_gaps = nullptr;
    QWidget* m_exposed = nullptr;
    QWidget* m_pathControls = nullptr;
    QToolButton* m_showsPath = nullptr;
    QLabel* m_pathRemark = nullptr;
    QAction* m_counters = nullptr;
    QAction* m_align = nullptr;
    QAction* m_exportAction;
    QList<QAction*> m_sliceActions;
};

} // namespace ringfire::ui
