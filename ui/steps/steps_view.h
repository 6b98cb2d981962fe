#pragma once

#include "core/analysis/steps/step_listing.h"
#include "core/import/common/read_choices.h"
#include "ui/session/capture_store.h"
#include "ui/session/session.h"
#include "ui/session/view.h"

class QLabel;
class QStackedWidget;
class QToolButton;

namespace ringfire::ui {

class ChartLegend;
class FigureRow;
class FittedTable;
class Placeholder;
class Segmented;
class StepChart;

/// The time of each step, as charts beside a table, and the ways to tell a trace its steps and its graphs.
class StepsView : public View {
    Q_OBJECT
public:
    StepsView(Session& session, const CaptureStore& captures);

    [[nodiscard]] QList<QAction*> shareActions() const override { return {m_csv}; }
    [[nodiscard]] QList<Gesture> gestures() const override;

signals:
    /// The capture at hand should be read again with these.
    void choicesMade(const ringfire::ReadChoices& choices);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* buildBar();
    QWidget* buildBody();
    [[nodiscard]] ReadChoices choices() const;
    void askForStepFrame();
    void askForGraphs(bool asFolder);
    void refresh();
    void showListing(std::shared_ptr<const StepListing> listing, const Table& table);
    void showCharts();
    void markChosenStep();
    void markCurrentRow();

    Session& m_session;
    const CaptureStore& m_captures;
    std::shared_ptr<const Capture> m_wantedCapture;
    std::optional<std::size_t> m_wantedRank;
    std::shared_ptr<const StepListing> m_listing;

    QToolButton* m_stepFrame;
    QToolButton* m_graphs;
    Segmented* m_sizeAxis;
    QStackedWidget* m_states;
    Placeholder* m_nothing;
    FigureRow* m_figures;
    StepChart* m_byStep;
    QStackedWidget* m_bySize; ///< a StepChart for each option of m_sizeAxis
    QList<StepChart*> m_charts;
    ChartLegend* m_legend;
    FittedTable* m_table;
    QLabel* m_notes;
    QAction* m_csv;
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
