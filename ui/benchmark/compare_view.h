#pragma once

#include "ui/benchmark/compare_store.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QStackedWidget;
class QToolButton;

namespace ringfire::ui {

class Banner;
class CompareCharts;
class FittedTable;
class Segmented;
class View;
class ViewBar;

/// A baseline against its candidates: what differs, the charts, the verdicts, and where a job's time went.
class CompareView : public QWidget {
    Q_OBJECT
public:
    enum class Export : std::uint8_t { Csv, Markdown, Png, Plan };

    /// `owner` runs the exports.
    CompareView(View& owner, CompareStore& store);

    void addControlsTo(ViewBar& bar);
    void showControls(bool shown);
    /// By Export.
    [[nodiscard]] const QList<QAction*>& exports() const { return m_exports; }
    void setTheme(Theme theme);
    /// Writes in the background.
    void exportTo(Export what, const QString& path);

signals:
    void runAgainWanted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Page : std::uint8_t { Verdicts, Split, Notes };

    QWidget* buildResult();
    QWidget* buildTables();
    QWidget* buildAmounts();
    void connectChoosers();
    void addExports();
    void listSources();
    void showResult();
    void showFindings();
    void showTables();
    void showPage(Page page);
    void listKinds();
    void revealRowsOf(const QString& kindName);
    void askForKind();
    void drawCharts();

    View& m_owner;
    CompareStore& m_store;
    Theme m_theme = Theme::Light;
    QComboBox* m_baseline;
    QToolButton* m_candidates;
    QComboBox* m_kind;
    QToolButton* m_again;
    QAction* m_allColumns;
    QList<QAction*> m_options;
    QList<QAction*> m_exports;
    QStackedWidget* m_states;
    Banner* m_question;
    QWidget* m_picture;
    QLabel* m_headline;
    QLabel* m_findings;
    CompareCharts* m_charts;
    Segmented* m_pages;
    QLabel* m_common;
    QStackedWidget* m_tables;
    FittedTable* m_rows;
    FittedTable* m_split;
    QLabel* m_notes;
};

} // namespace ringfire::ui
