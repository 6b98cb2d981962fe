#pragma once

#include "core/model/run.h"
#include "core/rules/palette.h"

#include <QWidget>

#include <memory>

class QLabel;
class QToolButton;

namespace ringfire::ui {

class FittedTable;
class RunCharts;
class ViewBar;

/// One run, whole or growing: its charts and its rows.
class RunView : public QWidget {
    Q_OBJECT
public:
    /// `log` goes on a page beside the rows.
    explicit RunView(QWidget* log);

    void addControlsTo(ViewBar& bar);
    void showControls(bool shown);

    /// Null for one that has no file yet. The same run with more rows keeps the choice of row.
    void setRun(std::shared_ptr<const Run> run);
    [[nodiscard]] const std::shared_ptr<const Run>& run() const { return m_run; }
    void setTheme(Theme theme);
    /// The headline and the charts.
    [[nodiscard]] QImage picture() const;

signals:
    void timelineClicked();

private:
    void fillRows(bool keepChoice);
    void drawCharts();

    std::shared_ptr<const Run> m_run;
    Theme m_theme = Theme::Light;
    QWidget* m_picture;
    QLabel* m_headline;
    QLabel* m_setup;
    QLabel* m_notes;
    QAction* m_inPlace;
    QToolButton* m_timeline;
    RunCharts* m_charts;
    FittedTable* m_rows;
};

} // namespace ringfire::ui
