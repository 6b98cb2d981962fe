#pragma once

#include "core/analysis/operators/operator_listing.h"
#include "core/table/table.h"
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
class RooflineChart;
class RowDetails;
class Segmented;

/// GPU work by operator and shape, by kernel or by module, and its roofline.
class OperatorsTab : public View {
    Q_OBJECT
public:
    explicit OperatorsTab(Session& session);

    [[nodiscard]] QList<QAction*> shareActions() const override { return {m_exportCsv}; }
    [[nodiscard]] QList<Gesture> gestures() const override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Wanted {
        std::shared_ptr<const Capture> recorded, declared;
        Filter filter;
        OperatorGrouping grouping = OperatorGrouping::Operator;
        std::optional<double> teraflops, gigabytesPerSecond;
        bool allColumns = false;
        bool operator==(const Wanted&) const = default;
    };

    QWidget* buildBar();
    QWidget* buildBody();
    void refresh();
    void showListing(std::shared_ptr<const OperatorListing> listing, const Table& table, const QString& notes);
    void showNothing(bool lacksGpuWork);
    void showFigures();
    void showChart();
    void followRow();
    void showSlowestCall();
    void exportTo(const QString& path);

    Session& m_session;
    QStackedWidget* m_states;
    Placeholder* m_nothing;
    Segmented* m_grouping;
    QToolButton* m_slowest;
    FigureRow* m_figures;
    FittedTable* m_rows;
    RooflineChart* m_chart;
    ChartLegend* m_legend;
    RowDetails* m_details;
    QLabel* m_notes;
    QAction* m_allColumns = nullptr;
    QAction* m_exportCsv = nullptr;

    Wanted m_wanted;
    std::pair<OperatorGrouping, int> m_defaultOrder{OperatorGrouping::Operator, -1}; ///< with its column
    std::shared_ptr<const OperatorListing> m_listing;
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
